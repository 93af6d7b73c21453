"""A certificate for a mock provider on loopback, and a daemon that calls it as AIHub."""

import ssl
from pathlib import Path

from .daemon import Installation
from .rig import Rig, sh

VKEY = "a-tenants-key-for-the-benchmark"


def certificate(rig: Rig) -> Path:
    """Returns a PEM file with a key and a self-signed certificate for 127.0.0.1."""
    path = rig.folder / "provider.pem"
    if not path.exists():
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", path]
        extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
        sh("openssl", "req", "-x509", *key, *extensions, "-subj", "/CN=provider", "-out", path)
    return path


def server_context(rig: Rig) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate(rig))
    return context


def with_aihub(rig: Rig, receiver: str, provider: str, **settings: object) -> Installation:
    installation = Installation(rig, "postgres", receiver, AIHUB_URL=provider, **settings)
    installation.variables["SSL_CERT_FILE"] = str(certificate(rig))
    # The Python mock needs more than the default minute for 20,000 handshakes.
    installation.command("create-ai-profile", "--provider", "aihub", "--model", "mock", "--timeout", "5m", "--activate")
    return installation
