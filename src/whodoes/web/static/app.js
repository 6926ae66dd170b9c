// Themes, keyboard shortcuts and other conveniences. Every page works without them.
"use strict";

// This runs before the page is drawn, so a chosen theme never flashes.
const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem("theme", root.dataset.theme);
}

function showLocalTimes(within) {
  for (const time of within.querySelectorAll("time[data-style]")) {
    const timeStyle = time.dataset.style === "time" ? "short" : undefined;
    const format = { dateStyle: "medium", timeStyle };
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, format);
  }
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("DOMContentLoaded", () => {
  showLocalTimes(document);
  restoreTyped();
  // On a phone, a row of tabs may be wider than the screen.
  for (const tab of document.querySelectorAll("nav > [aria-current]")) {
    tab.parentElement.scrollLeft = tab.offsetLeft + tab.offsetWidth / 2 - innerWidth / 2;
  }
});

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (target.closest("[data-switch-theme]")) switchTheme();
  if (target.closest("[data-back]")) history.back();
});

// A second key, pressed before the next page is there, would overrule the first.
let isSending = false;
addEventListener("pageshow", () => (isSending = false));

// One key presses the control that names it in `data-key`, or moves into such a field.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") {
    target.closest("details.menu")?.querySelector("summary").focus();
    closeMenus(null);
    if (target.matches("input[data-key]")) target.blur();
  }
  const isTyping = target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
  if (isSending || isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const control = document.querySelector(`[data-key~="${CSS.escape(key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
  control.focus();
});

document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  const limit = Number(target.form.dataset.maxBytes);
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > limit ? `The limit is ${limit / 2 ** 20} MB.` : "");
  target.reportValidity();
});

// A star is set where it stands. If that fails, its form is sent, and the next page says why.
async function setStar(star) {
  const shortlisted = star.getAttribute("aria-pressed") !== "true";
  const answer = await fetch(`/api/providers/${star.dataset.provider}/shortlist`, {
    method: "PUT",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": star.form.csrf.value },
    body: JSON.stringify({ shortlisted }),
  }).catch(() => null);
  if (!answer?.ok) {
    delete star.dataset.provider;
    star.value = shortlisted;
    return star.click();
  }
  star.setAttribute("aria-pressed", shortlisted);
  star.textContent = shortlisted ? "★" : "☆";
}

document.addEventListener("submit", (event) => {
  if (event.submitter?.matches(".star[data-provider]")) {
    event.preventDefault();
    setStar(event.submitter);
  }
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  isSending = !event.defaultPrevented;
  if (isSending && !isLoginPage()) keepTyped(event.target);
});

// If the session has ended, a form leads to the login and back. What was typed must survive that.
const isLoginPage = () => location.pathname === "/login";
const TYPED = "textarea, select, input:not([type=hidden], [type=password], [type=file])";

function keepTyped(form) {
  const fields = [...form.querySelectorAll(TYPED)];
  const typed = fields.map(({ name, value, checked }) => ({ name, value, checked }));
  sessionStorage.setItem("typed", JSON.stringify({ action: form.getAttribute("action"), typed }));
}

function restoreTyped() {
  const kept = JSON.parse(sessionStorage.getItem("typed"));
  sessionStorage.removeItem("typed");
  if (!kept || kept.action === "/logout") return;
  if (isLoginPage()) return sessionStorage.setItem("typed", JSON.stringify({ ...kept, unsent: true }));
  const form = kept.unsent && [...document.forms].findLast((f) => f.getAttribute("action") === kept.action);
  form?.querySelectorAll?.(TYPED).forEach((field, at) => {
    const { name, value, checked } = kept.typed[at] ?? {};
    if (name !== field.name) return;
    if (!field.matches("[type=checkbox], [type=radio]")) field.value = value;
    else if (field.value === value) field.checked = checked;
  });
}
