// What every page must be at every width, whatever it says.

import assert from "node:assert/strict";

/** These lie on both sides of each breakpoint in the styles. */
const WIDTHS = [360, 390, 600, 767, 768, 900, 1087, 1088, 1280];

/** Runs in the page, and returns its faults. */
function faults() {
  const found = [];
  if (document.documentElement.scrollWidth > window.innerWidth) found.push("the page scrolls sideways");
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that is shown counts.
  const markup = document.body.innerText.match(/<\/?[a-z][^>]*>|&#?\w+;|\{[{%#]/);
  if (markup) found.push(`markup is visible: ${markup[0]}`);
  for (const element of document.querySelectorAll(
    "main :is(th, td, .card, .badge, .notice, .button, button)",
  )) {
    if (element.scrollWidth > element.clientWidth + 1) {
      found.push(`content spills out of ${element.localName}: ${element.textContent.slice(0, 40)}`);
    }
  }
  return found;
}

/** Fails on visible markup, and on anything that overflows sideways. */
export async function assertSoundLayout(page, name) {
  const viewport = page.viewportSize();
  for (const width of WIDTHS) {
    await page.setViewportSize({ ...viewport, width });
    assert.deepEqual(await page.evaluate(faults), [], `${name} at ${width} px`);
  }
  await page.setViewportSize(viewport);
}
