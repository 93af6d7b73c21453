// The list of apps at its fullest, and a revoke that comes too late.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { begin, DESKTOP, PHONE, TIMEOUT } from "./session.js";

const REQUEST = JSON.parse(readFileSync(new URL("../../examples/request.json", import.meta.url)));

for (const viewport of [PHONE, { width: 900, height: 800 }, DESKTOP]) {
  test(`a row with every badge is readable at ${viewport.width} px`, TIMEOUT, async (t) => {
    const { provider, leadscore, page, see } = await begin(t, { viewport });
    const { app_id, app_key } = leadscore.run(["create-app", "--name", "Trung tâm Anh ngữ Hà Nội"]);
    leadscore.run(["create-app", "--name", "Trung tâm Anh ngữ Hà Nội", "--no-lead-scoring"]);
    leadscore.run(["rotate-app-key", app_id, "--prepare"]);
    leadscore.run(["set-app-permission", app_id, "--erasure", "true"]);
    // The provider's reply is no acknowledgement, so the event waits. Then the mapping leaves its protocol.
    const mapping = { url: provider.url, signing_secret: "s".repeat(32) };
    await leadscore.mapWebhooks({ [app_id]: { ...mapping, protocol: "terminal-event", key_id: "k" } });
    const headers = { Authorization: `Bearer ${app_key}`, "Content-Type": "application/json" };
    const request_id = randomUUID();
    const posted = await fetch(`${leadscore.origin}/v1/lead-scoring/runs`, {
      method: "POST",
      headers: { ...headers, "Idempotency-Key": request_id },
      body: JSON.stringify({ ...REQUEST, request_id }),
    });
    assert.equal(posted.status, 202);
    while (provider.bearers.length === 0) await setTimeout(20);
    await leadscore.mapWebhooks({ [app_id]: mapping });

    await page.goto("/admin/apps");

    await see("Events wait for terminal-event", "apps-full");
    assert.ok(await page.getByText("New key prepared").isVisible());
    assert.deepEqual(await page.locator("[data-label=Erasure]").allInnerTexts(), ["Allowed", "Not allowed"]);
  });
}

test("revoking an app that is already revoked or deleted says so", TIMEOUT, async (t) => {
  const { leadscore, page, see, press } = await begin(t, { viewport: DESKTOP });
  const [revoked, deleted] = ["revoked", "deleted"].map(
    (name) => leadscore.run(["create-app", "--name", name]).app_id,
  );

  await page.goto(`/admin/apps/${revoked}/revoke`);
  leadscore.run(["revoke-app-key", revoked]);
  await page.reload();
  await see("Its key no longer works", "apps-already-revoked");

  await page.goto(`/admin/apps/${deleted}/revoke`);
  leadscore.run(["delete-app", deleted, "--yes"]);
  await press("Revoke the key");
  await see("no longer exists", "apps-deleted");
  await page.goto(`/admin/apps/${deleted}/revoke`);
  await see("no longer exists", "apps-deleted");
});
