// A fixture that falls back names its true cause, and the remedy for that cause.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { begin, DESKTOP, PHONE, TIMEOUT } from "./session.js";
import { REASONING } from "./system.js";

function createProfile({ leadscore, provider }, ...options) {
  const create = ["create-ai-profile", "--provider", "openai-compatible", "--url", provider.url];
  return leadscore.run([...create, "--model", "mock-model", ...options]).version;
}

async function runFixture(page, version) {
  await page.goto(`/admin/fixtures?version=${version}`);
  await page.getByRole("button", { name: "Run fixture" }).press("Enter");
}

const complete =
  (content, finish_reason = "stop") =>
  (response) =>
    response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content }, finish_reason }] }));

test("each way in which a reply goes wrong has a sentence of its own", TIMEOUT, async (t) => {
  const session = await begin(t, { viewport: PHONE });
  const { provider, page, see } = session;
  const version = createProfile(session, "--timeout", "3s");
  const score150 = { evidence: [], reasoning: REASONING, score: 150, confidence_percent: 90 };

  for (const [name, misbehave, cause, remedy] of [
    ["hang", (response) => response.write("{"), "had not finished it in time", "Raise Timeout"],
    ["cut", (response) => response.write("{", () => response.destroy()), "connection broke", "proxy"],
    ["prose", complete("This lead looks keen."), "answered in prose", "Output mode"],
    ["html", (response) => response.end("<html>Welcome</html>"), "a web page", "Base URL"],
    ["150", complete(JSON.stringify(score150)), "0 to 100.", "stronger Model"],
    ["length", complete('{"evidence": [', "length"), "ran out of tokens", "Raise Token limit"],
  ]) {
    provider.misbehave = misbehave;
    await runFixture(page, version);
    await see("Rules alone", `failure-${name}`);
    const notice = await page.locator("#result .notice").innerText();
    assert.ok(notice.includes(cause) && notice.includes(remedy), notice);
    assert.doesNotMatch(notice, name === "length" ? /HTTP 200/ : /HTTP 200|Token limit/);
  }
});

/** Starts a fixture outside the page, and resolves once the provider has its first call. */
async function startInBackground({ page, provider }, version) {
  await page.goto("/admin/fixtures");
  const form = { csrf_token: await page.locator("#run [name=csrf_token]").inputValue(), version };
  // The test ends without waiting for this fixture's answer.
  page.request.post("/admin/fixtures/hot-vi", { form }).catch(() => {});
  while (provider.bearers.length === 0) await setTimeout(20);
}

test("a fixture that finds every slot busy says so", TIMEOUT, async (t) => {
  const session = await begin(t, { viewport: DESKTOP, settings: { AI_CONCURRENCY: "1" } });
  const [patient, hasty] = ["5m", "1s"].map((timeout) => createProfile(session, "--timeout", timeout));
  session.provider.misbehave = () => {};
  await startInBackground(session, patient);

  await runFixture(session.page, hasty);

  await session.see(/slots stayed busy.*raise AI_PLATFORM_AI_CONCURRENCY/s, "failure-slots");
});

test("a fixture that its own pace holds back says so", TIMEOUT, async (t) => {
  const session = await begin(t, { viewport: DESKTOP });
  const paced = createProfile(session, "--timeout", "12s", "--calls-per-minute", "6");
  await startInBackground(session, paced);

  await runFixture(session.page, paced);

  await session.see(/own pace held the fixture back.*raise Calls per minute/s, "failure-pace");
});
