// Runs in every rendered page before its own scripts. tab.py calls `__whodoes`.
(() => {
  // Even with its UDP turned off, WebRTC opens multicast DNS sockets on the local network.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  const MARK = "whodoes-id";
  const start = setTimeout, stop = clearTimeout, timers = new Set();
  const pause = ms => new Promise(resolve => start(resolve, ms));
  let changed = true, events = 0, losses = 0, marked = [];

  new MutationObserver(changes => {
    changed = true;
    events++;
    if (changes.some(each => each.type == "characterData" || each.removedNodes.length)) losses++;
  }).observe(document, {childList: true, characterData: true, subtree: true});

  window.setTimeout = (action, delay, ...rest) => {
    const id = start(action, delay, ...rest);
    if (!(delay > 4000)) {
      timers.add(id);
      start(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); stop(id); };

  // A request may replace rows when its answer comes, so scrolling stops for it.
  for (const [owner, name] of [[window, "fetch"], [XMLHttpRequest.prototype, "send"]]) {
    const original = owner[name];
    owner[name] = function (...given) { events++; losses++; return original.apply(this, given); };
  }

  // An observer fires only when its target comes into view, and on a short page it never leaves.
  const observed = new Map(), {observe, unobserve, disconnect} = IntersectionObserver.prototype;
  Object.assign(IntersectionObserver.prototype, {
    observe(target) {
      observed.set(this, (observed.get(this) ?? new Set()).add(target));
      observe.call(this, target);
    },
    unobserve(target) { observed.get(this)?.delete(target); unobserve.call(this, target); },
    disconnect() { observed.delete(this); disconnect.call(this); },
  });

  // Whatever a click sets off, a form that asks for a person's details is not sent. A form that
  // holds the whole page is the exception: controls.py judges its buttons one by one.
  const isPersonal = form => form.querySelector(PERSONAL_FIELDS) && !form.querySelector(VIEW_STATE);
  const submit = HTMLFormElement.prototype.submit;
  HTMLFormElement.prototype.submit = function () { if (!isPersonal(this)) submit.call(this); };
  addEventListener("submit", event => {
    if (!isPersonal(event.target)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);

  const elementsIn = root => [...root.querySelectorAll("*")]
    .flatMap(each => each.shadowRoot ? [each, ...elementsIn(each.shadowRoot)] : [each]);

  // The page goes on running, so shadow roots are flattened and controls numbered in a copy.
  const annotate = (live, copy) => {
    const originals = live.querySelectorAll("*"), copies = copy.querySelectorAll("*");
    originals.forEach((element, at) => {
      if (element.matches("a, button, input, li, span, div") && element.childElementCount < 6
          && element.textContent.trim().length < 400
          && element.checkVisibility({visibilityProperty: true})) {
        copies[at].setAttribute(MARK, marked.push(element) - 1);
      }
      if (element.matches("select option") && element.closest("select").checkVisibility()) {
        copies[at].setAttribute(MARK, marked.push(element) - 1);
        copies[at].toggleAttribute("selected", element.selected);
      }
      if (!element.shadowRoot) return;
      const shadow = copy.ownerDocument.createElement("div");
      for (const child of element.shadowRoot.childNodes) {
        shadow.append(copy.ownerDocument.importNode(child, true));
      }
      annotate(element.shadowRoot, shadow);
      copies[at].append(shadow);
    });
  };

  const choose = option => {
    option.selected = true;
    const menu = option.closest("select");
    for (const type of ["input", "change"]) menu.dispatchEvent(new Event(type, {bubbles: true}));
  };

  const margin = new CSSStyleSheet();
  margin.replaceSync("html { padding-bottom: 2px }");
  const hasRoom = pane => pane.scrollTop + pane.clientHeight < pane.scrollHeight - 1;
  const frame = () => Promise.race([new Promise(requestAnimationFrame), pause(1000)]);
  // Observers are told in the order of their making, so the page's own come before this one.
  const observersTold = () => Promise.race([pause(1000), new Promise(resolve => observe.call(
    new IntersectionObserver((_, own) => resolve(own.disconnect())), document.documentElement))]);
  const afterScrolling = async () => {
    const before = new Set(timers);
    await frame();
    await observersTold();
    await frame();
    for (let n = 0; n < 10 && [...timers].some(id => !before.has(id)); n++) await pause(30);
  };

  window.__whodoes = {
    isBusy() {
      const busy = changed || timers.size > 0 || document.readyState != "complete";
      changed = false;
      return busy;
    },

    serialise(limit) {
      const root = document.documentElement;
      if (!root) return "";
      const copy = document.implementation.createHTMLDocument().importNode(root, true);
      marked = [];
      annotate(root, copy);
      for (const unseen of copy.querySelectorAll("noscript")) unseen.remove();
      return ("<!doctype html>" + copy.outerHTML).slice(0, limit + 1);
    },

    click(mark) {
      const element = marked[mark];
      start(() => element?.matches("option") ? choose(element) : element?.click());
    },

    // Style sheets give a list the height within which it scrolls.
    loadStyles() {
      const links = [...document.querySelectorAll("link[rel~=stylesheet i][href]")];
      for (const link of links) {
        const url = new URL(link.href);
        url.hash = "again";
        link.after(Object.assign(link.cloneNode(), {href: url}));
      }
      return links.length > 0;
    },

    // Scroll the page and its panes by screens, until rows may be lost or the end is reached.
    async scroll() {
      // Scrolling ends on a whole pixel, which may leave the last element just out of view.
      if (!document.adoptedStyleSheets.includes(margin)) document.adoptedStyleSheets.push(margin);
      const scrolls = each => each.scrollHeight > each.clientHeight && each.clientHeight > 50
        && /auto|scroll/.test(getComputedStyle(each).overflowY) && !each.matches("select, textarea");
      const panes = [document.scrollingElement, ...elementsIn(document).filter(scrolls)];
      const [eventsBefore, lossesBefore, timersBefore] = [events, losses, timers.size];
      const until = performance.now() + 2000;
      let open = panes.filter(pane => pane && hasRoom(pane)), moved = false;
      while (open.length && losses == lossesBefore && performance.now() < until) {
        open = open.filter(pane => {
          const top = pane.scrollTop;
          pane.scrollTo({top: top + 0.8 * pane.clientHeight, behavior: "instant"});
          moved ||= pane.scrollTop > top;
          return pane.scrollTop > top && hasRoom(pane);
        });
        await afterScrolling();
      }
      if (!moved && events == eventsBefore) {
        for (const pane of panes.slice(1)) pane.dispatchEvent(new Event("scroll"));
        document.dispatchEvent(new Event("scroll", {bubbles: true}));
        for (const [observer, targets] of observed) {
          for (const target of targets) {
            unobserve.call(observer, target);
            observe.call(observer, target);
          }
        }
        await afterScrolling();
      }
      return {moved, stirred: events > eventsBefore || timers.size > timersBefore};
    },
  };
})();
