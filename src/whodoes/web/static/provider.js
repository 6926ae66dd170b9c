// Keeps a note that has not been saved while its author does something else on the page.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  const note = document.querySelector("textarea[data-draft]");
  if (!note) return;
  const key = `note ${note.dataset.draft}`;
  const was = note.form.elements.was;
  const remark = document.querySelector("#unsaved");

  // The draft keeps the note that it started from, so saving it can still be a conflict.
  const draft = JSON.parse(sessionStorage.getItem(key));
  if (draft) [note.value, was.value] = draft;
  remark.hidden = !draft;

  note.addEventListener("input", () => {
    remark.hidden = note.value === note.defaultValue;
    if (remark.hidden) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify([note.value, was.value]));
  });
  note.form.addEventListener("submit", () => sessionStorage.removeItem(key));
});
