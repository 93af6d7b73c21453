// Every page works without this script.

/**
 * Counts the seconds until the result replaces the page, and sends each run once.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} progress
 * @param {HTMLElement} elapsed
 */
function showProgress(form, progress, elapsed) {
  const button = form.querySelector("button");
  let timer = 0;
  const rest = () => {
    clearInterval(timer);
    progress.hidden = true;
    button?.removeAttribute("disabled");
  };

  form.addEventListener("submit", () => {
    const started = Date.now();
    const tick = () => {
      elapsed.textContent = `${Math.round((Date.now() - started) / 1000)} s`;
    };
    tick();
    timer = setInterval(tick, 1000);
    progress.hidden = false;
    button?.setAttribute("disabled", "");
    // By then the browser has read the form.
    setTimeout(() => {
      form.vkey.value = "";
    });
  });
  // The wait also ends by Back, and by the browser's Stop.
  window.addEventListener("pageshow", rest);
  window.navigation?.addEventListener("navigateerror", rest);
}

/**
 * aihub has no URL of its own, and a disabled field is not sent.
 * @param {HTMLSelectElement} provider
 * @param {HTMLInputElement} url
 */
function askForUrlOnlyWhereNeeded(provider, url) {
  const update = () => {
    url.disabled = provider.value === "aihub";
  };
  provider.addEventListener("change", update);
  // After Back, the browser restores the form just before this event, and skips any field that is already disabled.
  window.addEventListener("pageshow", update);
}

/**
 * Makes the links to the other samples carry the selected version.
 * @param {HTMLSelectElement} version
 */
function keepVersionAcrossSamples(version) {
  const update = () => {
    for (const link of document.querySelectorAll(".samples a")) {
      if (link instanceof HTMLAnchorElement) link.search = `version=${version.value}`;
    }
  };
  version.addEventListener("change", update);
  // After Back, the browser restores the selection without a change event.
  window.addEventListener("pageshow", update);
}

/**
 * Ignores the second click of a double click, which may land on another button if the next page loads in between.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("button, .button")) {
    event.preventDefault();
  }
}

const [run, progress, elapsed, provider, url, version] = [
  "run",
  "progress",
  "elapsed",
  "provider",
  "url",
  "version",
].map((id) => document.getElementById(id));
document.addEventListener("click", ignoreSecondClick);
if (version instanceof HTMLSelectElement) keepVersionAcrossSamples(version);
if (run instanceof HTMLFormElement && progress && elapsed) showProgress(run, progress, elapsed);
if (provider instanceof HTMLSelectElement && url instanceof HTMLInputElement)
  askForUrlOnlyWhereNeeded(provider, url);
