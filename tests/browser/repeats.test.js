// What a browser does by itself: it sends a form again on a reload, and sends both clicks of a double click.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { begin, DESKTOP, TIMEOUT } from "./session.js";
import { REASONING } from "./system.js";

for (const javaScriptEnabled of [true, false]) {
  const name = `a reload, another sample and a double click repeat nothing, JavaScript ${javaScriptEnabled ? "on" : "off"}`;
  test(name, TIMEOUT, async (t) => {
    const { provider, leadscore, page, see, press } = await begin(t, {
      viewport: DESKTOP,
      javaScriptEnabled,
    });
    const create = ["create-ai-profile", "--provider", "aihub", "--model"];
    leadscore.run([...create, "first", "--activate"]);
    leadscore.run([...create, "second"]);
    const active = () => leadscore.run(["list-ai-profiles"]).find((profile) => profile.active)?.version;

    await press("Fixtures");
    await page.getByLabel("Profile", { exact: true }).selectOption("2");
    await page.locator(".samples :is(a, button):visible").last().click();
    await page.waitForURL(/\?version=2$/);
    await see("Run fixture", `samples-${javaScriptEnabled}`);
    await page.getByLabel("V-Key").fill("vk-typed");
    await page.getByLabel("V-Key").press("Enter");
    await see(REASONING, "result-second");
    const [request] = await Promise.all([page.waitForRequest(/fixtures/), page.reload()]);
    await see(REASONING, "result-second");
    assert.deepEqual([request.method(), provider.bearers.length], ["GET", 2]);

    await press("AI profiles");
    const button = page.getByRole("button", { name: "Activate" });
    await button.click({ trial: true });
    const { x, y } = await button.boundingBox();
    await page.mouse.move(x + 10, y + 10);
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      // A person's pause, in which the next page may load.
      await setTimeout(120);
    }
    await see("Version 2 is active", "profiles-two");
    assert.equal(active(), 2);

    await press("Deactivate");
    await see("turns AI off", "deactivate");
    assert.equal(active(), 2);
    await page.getByRole("button", { name: "Deactivate" }).dblclick();
    await see("No version is active", "profiles-off");
  });
}
