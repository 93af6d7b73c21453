// An admin's day in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { begin, DESKTOP, PASSWORD, PHONE, TIMEOUT } from "./session.js";
import { EVIDENCE, REASONING } from "./system.js";

for (const [name, options] of [
  ["on a desktop", { viewport: DESKTOP }],
  ["on a phone, without JavaScript", { viewport: PHONE, javaScriptEnabled: false }],
]) {
  test(`an admin tries a profile and revokes an app ${name}`, TIMEOUT, async (t) => {
    const { provider, leadscore, page, see, press } = await begin(t, options);
    await press("Fixtures");
    await see("To score this lead", "fixtures-empty");
    await press("Apps");
    await see("No apps yet", "apps-empty");

    await press("AI profiles");
    await press("Create the first version");
    await see("Where the calls go", "editor-empty");
    await page.getByLabel("Model").fill("mock-model");
    await press("Create version");
    await see("expected the server's base URL", "editor-errors");
    await page.getByLabel("Base URL").fill(provider.url);
    await press("Create version");
    await see("Version 1 is saved", "profiles-saved");
    await press("Activate");
    await see("Version 1 is active", "profiles-active");

    await press("Try");
    await see("Run fixture", "fixtures");
    assert.equal(await page.getByLabel("V-Key").isVisible(), false);
    await press("Run fixture");
    await see(REASONING, "result");
    assert.equal(await page.locator("#score").textContent(), "91");
    const quotes = EVIDENCE.map((item) => item.quote);
    assert.deepEqual(await page.locator(".chat mark").allTextContents(), quotes);

    const { app_key } = leadscore.run(["create-app", "--name", "Trung tâm Anh ngữ Hà Nội"]);
    leadscore.run(["create-app", "--name", "x".repeat(255), "--no-lead-scoring"]);
    const headers = { Authorization: `Bearer ${app_key}` };
    const callApi = async () => (await fetch(`${leadscore.origin}/v1/lead-scoring/runs`, { headers })).status;
    await press("Apps");
    await press("Revoke Trung tâm Anh ngữ Hà Nội");
    await see("cannot be brought back", "revoke");
    assert.equal(await callApi(), 200);
    await press("Revoke the key");
    await see("Its key no longer works", "apps");
    assert.equal(await callApi(), 401);

    await press("Log out");
    await page.waitForURL("/admin/login");
    await page.goto("/admin/apps");
    await page.waitForURL("/admin/login");
  });
}

test("a slow call shows progress, and the V-Key leaves the page at once", TIMEOUT, async (t) => {
  const { provider, page, see, press } = await begin(t, { viewport: DESKTOP });
  await press("Create the first version");
  await page.getByLabel("Base URL").fill(provider.url);
  await page.getByLabel("Provider").selectOption("aihub");
  await page.getByLabel("Model").fill("mock-model");
  await press("Create version");
  await press("Try");
  await press("Run fixture");
  await see("ai_vkey_missing", "fallback");

  // Playwright cannot look at a page that is being left, so the page reports on itself.
  let report;
  provider.gate = new Promise((resolve) => {
    report = resolve;
  });
  await page.exposeFunction("report", report);
  await page.getByLabel("V-Key").fill("vk-typed");
  await page.evaluate(() => {
    const [progress, elapsed, vkey] = ["progress", "elapsed", "vkey"].map((id) =>
      document.getElementById(id),
    );
    const report = () => window.report({ shown: progress.checkVisibility(), vkey: vkey.value });
    new MutationObserver(() => elapsed.textContent !== "0 s" && report()).observe(elapsed, {
      childList: true,
    });
  });
  await press("Run fixture");

  assert.deepEqual(await provider.gate, { shown: true, vkey: "" });
  await see(REASONING, "result-aihub");
  assert.deepEqual(provider.bearers, ["Bearer vk-typed", "Bearer vk-typed"]);
  assert.equal((await page.content()).includes("vk-typed"), false);
});

test("the pages work in production, behind nginx with HTTPS", TIMEOUT, async (t) => {
  const { leadscore, page, see, press } = await begin(t, { viewport: DESKTOP, behindNginx: true });
  const cookies = await page.context().cookies();
  assert.ok(cookies.length > 0 && cookies.every((cookie) => cookie.secure && cookie.httpOnly));

  await press("Create the first version");
  await page.getByLabel("Provider").selectOption("aihub");
  await page.getByLabel("Model").fill("mock-model");
  await page.getByLabel("Use it for new runs").check();
  await press("Create version");
  await see("AIHub cannot be called", "profiles-warning");
  await press("Try");
  await press("Run fixture");
  await see("The provider was not called", "result-not-called");

  leadscore.run(["create-app", "--name", "crm"]);
  await page.goto("/admin/apps/");
  await press("Revoke crm");
  await see("cannot be brought back", "revoke");
  leadscore.run(["set-admin-password", "--username", "lan"], PASSWORD);
  await press("Revoke the key");
  await see("nothing was done", "login-again");
  await page.getByLabel("Username").fill("lan");
  await page.getByLabel("Password").fill("a wrong password");
  await press("Log in");
  await see("Wrong username or password", "login-refused");
  await page.getByLabel("Password").fill(PASSWORD);
  await press("Log in");
  await press("Revoke the key");
  await see("Its key no longer works", "apps");

  await press("Log out");
  await page.waitForURL("/admin/login");
  assert.match(page.url(), /^https:/);
});
