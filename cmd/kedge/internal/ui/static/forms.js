// @ts-check
// What the script adds to forms: a warning before typed text is lost, verdicts
// as a check is typed, and selecting every row.
"use strict";

/**
 * Lists the forms that hold text which has not been saved.
 * @param {ParentNode} within
 */
function unsavedForms(within = document) {
  return all("form[method=post]", within).filter(
    (form) => form.hasAttribute("data-unsaved") || all("textarea, input:not([type])", form).some(isTypedIn),
  );
}

/** @param {HTMLElement} element */
function isTypedIn(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  return field.value !== field.defaultValue;
}

function guardUnsavedText() {
  let leaving = false;
  addEventListener("pageshow", () => (leaving = false));
  addEventListener("beforeunload", (event) => {
    if (!leaving && unsavedForms().length > 0) event.preventDefault();
  });
  // This runs before the guard against a second press, which must not count one that was called off.
  /** @param {SubmitEvent} event */
  const confirmLoss = (event) => {
    const losesText = unsavedForms().some((form) => form !== event.target);
    leaving = !losesText || confirm("What you typed elsewhere on this page will be lost. Go on?");
    if (leaving) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("submit", confirmLoss, { capture: true });
}

/** @param {HTMLFormElement} form */
function judgeAsYouType(form) {
  const pause = 300;
  let timer = 0;
  let asking = new AbortController();
  const judge = async () => {
    asking.abort();
    asking = new AbortController();
    const body = new URLSearchParams();
    new FormData(form).forEach((value, name) => body.append(name, String(value)));
    const headers = { "Kedge-Refresh": "1" };
    const response = await fetch("preview", { method: "POST", body, headers, signal: asking.signal });
    const fresh = all(".premise", new DOMParser().parseFromString(await response.text(), "text/html"));
    const rows = all(".premise", form);
    rows.forEach((row, i) => fresh[i] && all(".verdict", row)[0].replaceWith(all(".verdict", fresh[i])[0]));
    rows.at(-1)?.after(...fresh.slice(rows.length));
  };
  form.addEventListener("input", () => {
    form.toggleAttribute("data-unsaved", true);
    clearTimeout(timer);
    // A request fails when a newer one replaces it, or when the pulse is about to say why.
    timer = setTimeout(() => judge().catch(() => {}), pause);
  });
}

/** @param {HTMLElement} button */
function selectAllWith(button) {
  button.hidden = false;
  button.addEventListener("click", () => {
    const boxes = /** @type {HTMLInputElement[]} */ (all("input[name=note]"));
    const select = boxes.some((box) => !box.checked);
    for (const box of boxes) box.checked = select;
  });
}

addEventListener("DOMContentLoaded", () => {
  guardUnsavedText();
  const note = document.forms.namedItem("note");
  if (note) judgeAsYouType(note);
  all("#select-all").forEach(selectAllWith);
});
