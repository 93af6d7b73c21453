// The profile form and the list of versions, as they are left, revisited and changed by others.

import assert from "node:assert/strict";
import { test } from "node:test";
import { begin, DESKTOP, PHONE, TIMEOUT } from "./session.js";

const CREATE = ["create-ai-profile", "--provider", "aihub", "--model"];

test("on a phone, the samples are six links and the button is on the first screen", TIMEOUT, async (t) => {
  const { leadscore, page, see, press } = await begin(t, { viewport: PHONE });
  leadscore.run([...CREATE, "first"]);

  await press("Fixtures");

  await see("Run fixture", "fixtures-with-script");
  assert.equal(await page.getByLabel("Sample leads").getByRole("link").count(), 6);
  const button = await page.getByRole("button", { name: "Run fixture" }).boundingBox();
  assert.ok(button.y + button.height <= PHONE.height, `the button is at ${button.y}`);
});

test("the form keeps what was typed, after a refusal and after Back", TIMEOUT, async (t) => {
  const { leadscore, page, see, press } = await begin(t, { viewport: DESKTOP });
  leadscore.run([...CREATE, "first"]);
  const [provider, url] = ["Provider", "Base URL"].map((label) => page.getByLabel(label, { exact: true }));
  const leaveAndReturn = async () => {
    await press("Apps");
    await page.getByText("No apps yet").waitFor();
    await page.goBack();
    await see("Starting from version 1", "editor-after-back");
    return [await provider.inputValue(), await url.inputValue(), await url.isEnabled()];
  };

  await page.goto("/admin/ai-profiles/new?from=1");
  await provider.selectOption("openai-compatible");
  await url.fill("https://ai.example/v1");
  assert.deepEqual(await leaveAndReturn(), ["openai-compatible", "https://ai.example/v1", true]);
  await provider.selectOption("aihub");
  assert.deepEqual(await leaveAndReturn(), ["aihub", "https://ai.example/v1", false]);

  await provider.selectOption("openai-compatible");
  await page.getByLabel("Timeout").fill("soon");
  for (const typed of [
    "http://localhost:11434v1",
    '"https://api.openai.com/v1"',
    "my-company-openai-resource-eastus2.openai.azure.com/openai/v1",
    "https://host/v1/@cf/meta",
  ]) {
    await url.fill(typed);
    await Promise.all([page.waitForEvent("load"), press("Create version")]);
    await see("Nothing was saved", "editor-refused-url");
    assert.equal(await url.inputValue(), typed);
  }
});

test(
  "only a version that has been active is the previous one, and no banner is stale",
  TIMEOUT,
  async (t) => {
    const { leadscore, page, see, press } = await begin(t, { viewport: DESKTOP });
    const card = (version) => page.getByRole("article", { name: `Version ${version}` }).innerText();
    leadscore.run([...CREATE, "first"]);
    await page.goto("/admin/ai-profiles/new?from=1");
    await page.getByLabel("Use it for new runs").check();
    await press("Create version");
    await see("Version 2 is active", "profiles-never-active");
    assert.match(await card(1), /Activate/);
    assert.doesNotMatch(await card(1), /Previous|Roll back/);

    leadscore.run(["activate-ai-profile", "1"]);
    await page.reload();
    await see("Previous", "profiles-changed-by-another");
    assert.equal(await page.getByRole("status").count(), 0);
    assert.match(await card(2), /Previous.*Roll back/s);

    leadscore.run(["deactivate-ai-profile"]);
    await page.reload();
    await see("No version is active", "profiles-previous");
    assert.match(await card(1), /Previous.*Roll back/s);
    assert.doesNotMatch(await card(2), /Previous/);
  },
);
