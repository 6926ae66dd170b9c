// Live pages, the crawl tree and the ontology's preview. The server draws all of it.
"use strict";

const QUICK_MS = 1000;
const SLOW_MS = 5000;

// Returns nothing if the server sent us elsewhere: to the login, or to a job's result.
async function fetchPage(address, options) {
  const answer = await fetch(address, options);
  if (answer.redirected) {
    if (new URL(answer.url).pathname === "/login") location.reload();
    else location.replace(answer.url);
    return null;
  }
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (!answer.ok) throw new Error(page.querySelector("main p")?.textContent ?? answer.statusText);
  showLocalTimes(page);
  return page;
}

function failureNotice(error) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad" });
  notice.textContent = error instanceof TypeError ? "The server does not answer." : error.message;
  return notice;
}

// Changes only what differs, so that focus, selections and open details survive.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || !(old instanceof Element)) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const [olds, news] = [[...old.childNodes], [...fresh.childNodes]];
  news.forEach((child, at) => (olds[at] ? patch(olds[at], child) : old.append(child)));
  olds.slice(news.length).forEach((child) => child.remove());
}

async function refreshLiveParts() {
  if (document.hidden) {
    document.addEventListener("visibilitychange", refreshLiveParts, { once: true });
    return;
  }
  try {
    const page = await fetchPage(location.href);
    document.getElementById("lost")?.remove();
    for (const part of page?.querySelectorAll("[data-live]") ?? []) {
      patch(document.getElementById(part.id), part);
    }
    if (page?.querySelector("meta[name=live]")) setTimeout(refreshLiveParts, QUICK_MS);
  } catch (error) {
    document.getElementById("lost")?.remove();
    const notice = Object.assign(failureNotice(error), { id: "lost" });
    notice.append(" This page keeps trying.");
    document.querySelector("main").prepend(notice);
    setTimeout(refreshLiveParts, SLOW_MS);
  }
}

async function openBranch({ target }) {
  if (!target.open || !target.dataset.branch) return;
  const parts = await fetchPage(target.dataset.branch).then(
    (page) => page?.body.children ?? [],
    (error) => [failureNotice(error)],
  );
  target.replaceChildren(target.querySelector("summary"), ...parts);
}

let previews = 0;

async function showPreview({ target }) {
  if (!target.closest("[data-previewed]") || !target.checkValidity()) return;
  const [pane, ours] = [document.getElementById("preview"), ++previews];
  const body = new FormData(target.form);
  body.delete("seeds_file");
  pane.ariaBusy = "true";
  const parts = await fetchPage("/ontology/preview", { method: "POST", body }).then(
    (page) => page?.body.childNodes ?? [],
    (error) => [failureNotice(error)],
  );
  if (ours !== previews) return;
  pane.replaceChildren(...parts);
  pane.ariaBusy = "false";
}

// A threshold means something else to each matcher.
function forgetThreshold({ target }) {
  if (target.name === "matcher") target.form.threshold.value = "";
}

// The browser cannot point at a wrong value inside a closed <details>.
function unfold({ target }) {
  for (let fold = target; (fold = fold.parentElement.closest("details")); ) fold.open = true;
}

// The server ignores a form that is sent twice, but a live page's forms change as it updates.
function submitOnce(event) {
  if (!event.target.matches("main form[method=post]")) return;
  if (event.target.ariaBusy === "true") event.preventDefault();
  event.target.ariaBusy = "true";
}

// Brings the middle of a wide diagram, and the chosen concept, into view.
function centre() {
  const diagram = document.querySelector("[data-centred]");
  diagram?.scrollTo((diagram.scrollWidth - diagram.clientWidth) / 2, 0);
  const tree = document.querySelector(".browser > nav");
  const place = tree?.querySelector("[aria-current]")?.getBoundingClientRect().top;
  if (place) tree.scrollBy(0, place - tree.getBoundingClientRect().top - tree.clientHeight / 2);
}

if (document.querySelector("meta[name=live]")) setTimeout(refreshLiveParts, QUICK_MS / 2);
document.addEventListener("toggle", openBranch, true);
document.addEventListener("change", showPreview);
document.addEventListener("change", forgetThreshold);
document.addEventListener("change", ({ target }) => target.name === "enlarge" && centre());
document.addEventListener("invalid", unfold, true);
document.addEventListener("submit", submitOnce);
addEventListener("pageshow", () => [...document.forms].forEach((form) => (form.ariaBusy = null)));
centre();
