// An admin's day in a real browser. Set SCREENSHOTS to a folder to keep a picture of each page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { EVIDENCE, launchChromium, REASONING, startLeadscore, startProvider } from "./system.js";

const PASSWORD = "mật khẩu rất dài";
const TIMEOUT = { timeout: 300_000 };
const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };

/** Starts everything, and logs in by keyboard alone. */
async function begin(t, options) {
  const provider = await startProvider();
  const leadscore = await startLeadscore({ AIHUB_URL: provider.url });
  t.after(leadscore.stop);
  leadscore.run(["create-admin", "--username", "lan"], PASSWORD);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ baseURL: leadscore.origin, ...options });
  page.setDefaultTimeout(60_000);
  // A breach of the content security policy shows here.
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on(
    "console",
    (message) => message.text().includes("status of 422") || complaints.push(message.text()),
  );

  /** Waits for `text`, and checks that the page is sound. */
  const see = async (text, name) => {
    await page.getByText(text).first().waitFor();
    await page.waitForLoadState();
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, options.viewport.width, `${name} scrolls sideways`);
    assert.deepEqual(complaints, []);
    if (process.env.SCREENSHOTS) {
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${width}-${name}.png`, fullPage: true });
    }
  };
  const press = (name) => {
    const [link, button] = ["link", "button"].map((role) => page.getByRole(role, { name, exact: true }));
    return link.or(button).press("Enter");
  };

  await page.goto("/admin");
  await see("No login yet?", "login");
  await page.locator("#username:focus").waitFor();
  await page.keyboard.type("lan");
  await page.keyboard.press("Tab");
  await page.keyboard.type(PASSWORD);
  await page.keyboard.press("Enter");
  await see("No AI profile yet", "profiles-empty");
  return { provider, leadscore, page, see, press };
}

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
