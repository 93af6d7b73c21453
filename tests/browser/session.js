// An admin who has logged in to a fresh leadscore. Set SCREENSHOTS to a folder to keep a picture of each page.

import assert from "node:assert/strict";
import { assertSoundLayout } from "./layout.js";
import { launchChromium, startLeadscore, startNginx, startProvider } from "./system.js";

export const PASSWORD = "mật khẩu rất dài";
export const TIMEOUT = { timeout: 300_000 };
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

/** Chromium logs each page that comes with an error status. A missing asset is still a fault. */
const isRefusedPage = (message) =>
  /status of 4\d\d/.test(message.text()) && !message.location().url.includes("/assets/");

/** Starts everything, and logs in by keyboard alone. */
export async function begin(t, { behindNginx, settings, ...options }) {
  const provider = await startProvider();
  const leadscore = await startLeadscore(
    behindNginx ? { ENVIRONMENT: "production" } : { AIHUB_URL: provider.url, ...settings },
  );
  t.after(leadscore.stop);
  const front = behindNginx ? await startNginx(t, leadscore.origin) : leadscore.origin;
  leadscore.run(["create-admin", "--username", "lan"], PASSWORD);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ baseURL: front, ignoreHTTPSErrors: behindNginx, ...options });
  page.setDefaultTimeout(60_000);
  // A breach of the content security policy shows here.
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => isRefusedPage(message) || complaints.push(message.text()));

  /** Waits for `text`, and checks that the page is sound. */
  const see = async (text, name) => {
    await page.getByText(text).first().waitFor();
    await page.waitForLoadState();
    await assertSoundLayout(page, name);
    assert.deepEqual(complaints, []);
    if (process.env.SCREENSHOTS) {
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/${options.viewport.width}-${name}.png`,
        fullPage: true,
      });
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
