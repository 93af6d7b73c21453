"""Scores the example through the Python clients of two generators. Run it with .ci/generated-clients."""

import json
import os
import time
import unittest
import uuid
from pathlib import Path

import httpx_client
import openapi_client
from httpx_client import models
from httpx_client.api.scoring import create_run, explain_run, get_run, preview_rules

URL, KEY = os.environ["LEADSCORE_URL"], os.environ["LEADSCORE_APP_KEY"]
EXAMPLE = json.loads(Path(os.environ["EXAMPLE"]).read_bytes())
PREVIEW = {name: EXAMPLE[name] for name in ("snapshot", "scoring_config")}


def finished(read):
    deadline = time.monotonic() + 60
    while not (run := read()).finished_at and time.monotonic() < deadline:
        time.sleep(0.05)
    return run


class GeneratedClientTest(unittest.TestCase):
    def test_openapi_generator(self):
        configuration = openapi_client.Configuration(host=URL, access_token=KEY)
        api = openapi_client.ScoringApi(openapi_client.ApiClient(configuration))
        self.assertEqual(api.preview_rules(openapi_client.PreviewRequest.from_dict(PREVIEW)).rule_score, 75)

        request = openapi_client.ScoringRequest.from_dict(EXAMPLE | {"request_id": str(uuid.uuid4())})
        run_id = api.create_run(str(request.request_id), request).run_id
        self.assertEqual(finished(lambda: api.get_run(run_id)).result.final_score, 75)
        self.assertTrue(api.explain_run(run_id).reproduced)
        self.assertEqual(api.list_runs(order="newest", include="result").runs[0].result.final_score, 75)
        self.assertGreaterEqual(api.erase_runs(openapi_client.ErasureRequest(account_id="42")).runs_erased, 1)
        with self.assertRaises(openapi_client.ApiException) as raised:
            api.get_run(run_id)
        self.assertEqual(raised.exception.data.error_code, "run_not_found")

    def test_openapi_python_client(self):
        with httpx_client.AuthenticatedClient(URL, KEY) as client:
            preview = preview_rules.sync(client=client, body=models.PreviewRequest.from_dict(PREVIEW))
            self.assertEqual(preview.rule_score, 75)

            request = models.ScoringRequest.from_dict(EXAMPLE | {"request_id": str(uuid.uuid4())})
            run_id = create_run.sync(client=client, body=request, idempotency_key=str(request.request_id)).run_id
            self.assertEqual(finished(lambda: get_run.sync(run_id, client=client)).result.final_score, 75)
            self.assertTrue(explain_run.sync(run_id, client=client).reproduced)


if __name__ == "__main__":
    unittest.main()
