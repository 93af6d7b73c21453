// What the browser talks to: the real binary on a fresh SQLite file, and a mock provider.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const BINARY =
  process.env.LEADSCORE_BINARY ?? fileURLToPath(new URL("../../target/debug/leadscore", import.meta.url));

export const EVIDENCE = [
  { conversation_id: "c-1", message_id: "m-1", quote: "cần IELTS 6.5 trước tháng 3", signal: "positive" },
  { conversation_id: "c-1", message_id: "m-3", quote: "Co tra gop duoc khong?", signal: "neutral" },
  {
    conversation_id: "c-1",
    message_id: "m-5",
    quote: "kiểm tra đầu vào rồi đóng tiền luôn",
    signal: "positive",
  },
];
export const REASONING =
  "Phụ huynh có mục tiêu và thời hạn rõ ràng, đã hỏi học phí và hẹn đưa con đến kiểm tra đầu vào rồi đóng tiền ngay.";

/** Answers both passes about the sample `hot-vi`, once `gate` has settled. `misbehave` answers in its place. */
export async function startProvider() {
  const provider = { gate: Promise.resolve(), bearers: [] };
  const server = createServer(async (request, response) => {
    provider.bearers.push(request.headers.authorization);
    if (provider.misbehave) return provider.misbehave(response);
    const wantsScore = (await text(request)).includes("confidence_percent");
    const answer = wantsScore
      ? { reasoning: REASONING, score: 94, confidence_percent: 90 }
      : { evidence: EVIDENCE };
    await provider.gate;
    response.setHeader("Content-Type", "application/json");
    response.end(
      JSON.stringify({
        choices: [{ message: { role: "assistant", content: JSON.stringify(answer) }, finish_reason: "stop" }],
        usage: { prompt_tokens: 640, completion_tokens: 85 },
      }),
    );
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(provider, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

export async function startLeadscore(settings) {
  const cwd = mkdtempSync(join(tmpdir(), "leadscore-browser-"));
  const webhooks = join(cwd, "webhooks.json");
  writeFileSync(webhooks, "{}");
  const all = {
    APP_WEBHOOKS_FILE: webhooks,
    ENVIRONMENT: "development",
    LISTEN: "127.0.0.1:0",
    LOG_FORMAT: "json",
    ...settings,
  };
  const env = Object.fromEntries(Object.entries(all).map(([name, value]) => [`AI_PLATFORM_${name}`, value]));
  const run = (args, input = "") =>
    JSON.parse(execFileSync(BINARY, [...args, "--json"], { cwd, env, input }));
  run(["migrate"]);

  const daemon = spawn(BINARY, ["serve"], { cwd, env, stdio: ["ignore", "inherit", "pipe"] });
  const exited = once(daemon, "exit");
  let reloaded;
  const origin = await new Promise((resolve, reject) => {
    exited.then(() => reject(new Error("the daemon ended")));
    createInterface(daemon.stderr).on("line", (line) => {
      if (line.includes('"message":"listening"')) resolve(`http://${JSON.parse(line).address}`);
      else if (line.includes('"message":"settings reloaded"')) reloaded();
      else if (!line.includes('"level":"INFO"')) console.error(line);
    });
  });
  const stop = async () => {
    daemon.kill("SIGKILL");
    await exited;
    rmSync(cwd, { recursive: true });
  };
  const mapWebhooks = (mappings) =>
    new Promise((resolve) => {
      reloaded = resolve;
      writeFileSync(webhooks, JSON.stringify(mappings));
      daemon.kill("SIGHUP");
    });
  return { origin, run, mapWebhooks, stop };
}

/** Runs nginx with the configuration from the manual and a self-signed certificate, and returns its origin. */
export async function startNginx(t, upstream) {
  const cwd = mkdtempSync(join(tmpdir(), "leadscore-nginx-"));
  const certificate =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out fullchain.pem";
  execFileSync("openssl", certificate.split(" "), { cwd, stdio: "ignore" });
  const free = createServer();
  await once(free.listen(0, "127.0.0.1"), "listening");
  const { port } = free.address();
  await once(free.close(), "close");

  const manual = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  const site = manual
    .match(/```nginx\n([^`]*)```/)[1]
    .replace("127.0.0.1:8080", new URL(upstream).host)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl/leadscore", cwd);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const settings = `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http { access_log off; ${folders.join(" ")} ${site} }`;
  writeFileSync(join(cwd, "nginx.conf"), settings);
  const nginx = spawn("/usr/sbin/nginx", ["-p", cwd, "-e", "stderr", "-c", "nginx.conf"], {
    stdio: "inherit",
  });
  t.after(() => {
    nginx.kill("SIGKILL");
    rmSync(cwd, { recursive: true });
  });

  const listens = () =>
    new Promise((resolve) => {
      const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy()));
      socket.on("error", () => resolve(false));
    });
  while (!(await listens())) {
    assert.equal(nginx.exitCode, null, "nginx has ended");
    await setTimeout(20);
  }
  return `https://127.0.0.1:${port}`;
}

export function launchChromium() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
