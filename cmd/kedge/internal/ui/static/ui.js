// @ts-check
// Every view works without this file. It adds keys, search as you type, a
// choice of theme, and live updates.
"use strict";

const pulseInterval = 2000;
const typingPause = 100;
const focusable = "a[href], button, summary";

/** The markup that each live region was last given, by id. @type {Map<string, string>} */
const served = new Map();
let refreshing = new AbortController();

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Replaces a region's content, and keeps what was unfolded, scrolled and focused.
 * @param {HTMLElement} region
 * @param {HTMLElement} fresh
 */
function replace(region, fresh) {
  if (served.get(region.id) === fresh.innerHTML || unsavedForms(region).length > 0) return;
  served.set(region.id, fresh.innerHTML);
  for (const fold of all("details[id]", region)) {
    fresh.ownerDocument.getElementById(fold.id)?.toggleAttribute("open", fold.hasAttribute("open"));
  }
  const focused = all(focusable, region).find((element) => element === document.activeElement);
  const scrolled = region.querySelector(".canvas")?.scrollLeft;
  region.replaceChildren(...fresh.childNodes);
  region.querySelector(".canvas")?.scrollTo({ left: scrolled });
  if (focused) all(focusable, region).find((element) => identity(element) === identity(focused))?.focus({ preventScroll: true });
}

/**
 * A button is the same only if its form is about the same item.
 * @param {HTMLElement} element
 */
function identity(element) {
  return element.outerHTML + element.closest("form")?.querySelector("input")?.value;
}

async function refresh() {
  refreshing.abort();
  refreshing = new AbortController();
  const address = document.body.dataset.self || location.href;
  const response = await fetch(address, { signal: refreshing.signal, headers: { "Kedge-Refresh": "1" } });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) {
    // What the view showed is gone; the server's own page says so.
    if (response.status === 404 && served.has("view")) location.reload();
    return;
  }
  for (const region of all("[data-live]")) {
    const replacement = fresh.getElementById(region.id);
    if (replacement) replace(region, replacement);
  }
  Object.assign(document.body.dataset, fresh.body.dataset);
}

async function followVault() {
  // An update would take away text that is being selected.
  const selecting = getSelection()?.isCollapsed === false;
  all("#paused")[0].hidden = !selecting;
  if (!document.hidden && !selecting) {
    const response = await fetch(document.body.dataset.base + "pulse").catch(() => null);
    all("#offline")[0].hidden = response?.ok === true;
    const pulse = response?.ok && (await response.text().catch(() => ""));
    if (pulse && pulse !== document.body.dataset.pulse) await refresh().catch(() => {});
  }
  setTimeout(followVault, pulseInterval);
}

/** @param {HTMLFormElement} form */
function searchAsYouType(form) {
  let timer = 0;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const query = new URLSearchParams();
      new FormData(form).forEach((value, name) => value && query.set(name, String(value)));
      history.replaceState(null, "", "search?" + query);
      // A request fails when a newer one replaces it, or when the pulse is about to say why.
      refresh().catch(() => {});
    }, typingPause);
  });
}

/**
 * Moves between the search box and the results.
 * @param {HTMLElement} from
 * @param {number} step
 */
function walkResults(from, step) {
  const stops = all("#words, .view-search .claim");
  if (!stops.includes(from)) return false;
  stops[stops.indexOf(from) + step]?.focus();
  return true;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was used
 */
function press(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target instanceof HTMLTextAreaElement && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    target.form?.requestSubmit();
    return true;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
  if (event.key === "Escape") {
    all(".menu")[0].removeAttribute("open");
    target.blur();
    // Left to the browser, the key would also empty the search box.
    return target.matches("input");
  }
  if (event.key === "ArrowDown" || event.key === "ArrowUp") return walkResults(target, event.key === "ArrowDown" ? 1 : -1);
  // A key that is held down must not decide on items that nobody has read.
  if (event.repeat || target.matches("input:not([type=checkbox]), textarea, select")) return false;
  if (all("#keys:popover-open").length > 0 && event.key !== "?") return false;
  if (event.key === "/") {
    const [words] = all("#words");
    if (words) words.focus();
    else location.assign(document.body.dataset.base + "search");
    return true;
  }
  const bound = all("[data-key]").find((element) => element.dataset.key === event.key);
  bound?.focus();
  bound?.click();
  return bound !== undefined;
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  // Each run has another port, and so another localStorage. A cookie is for all ports.
  document.cookie = `kedge-theme=${root.dataset.theme}; path=/; max-age=${400 * 24 * 60 * 60}; samesite=strict`;
}

/** A second press before the next page arrives would act twice, or undo twice. */
function submitOnce() {
  let sent = false;
  addEventListener("pageshow", () => (sent = false));
  addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
  });
}

/** The cookie has taken over, so the token need not stay in the address bar. */
function hideToken() {
  const address = new URL(location.href);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

function centreGraph() {
  const [canvas] = all(".canvas");
  const focus = canvas?.querySelector(".focus")?.getBoundingClientRect();
  if (focus) canvas.scrollLeft = focus.left + (focus.width - innerWidth) / 2;
}

// The theme is set before the first paint, so that the other one does not flash.
const theme = document.cookie.match(/\bkedge-theme=(light|dark)/)?.[1];
if (theme) document.documentElement.dataset.theme = theme;

addEventListener("DOMContentLoaded", () => {
  for (const region of all("[data-live]")) served.set(region.id, region.innerHTML);
  const form = document.forms.namedItem("search");
  if (form) searchAsYouType(form);
  all("#theme")[0].addEventListener("click", switchTheme);
  // A field that kept the focus would take the next key.
  all("#as-said input")[0].addEventListener("change", () => all("#as-said input")[0].blur());
  addEventListener("keydown", (event) => press(event) && event.preventDefault());
  hideToken();
  submitOnce();
  centreGraph();
  setTimeout(followVault, pulseInterval);
});
