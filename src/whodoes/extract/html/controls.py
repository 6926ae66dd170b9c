"""Finding what shows more of a listing by script: buttons, pagers and endless scrolling.

The same rules serve a page as the server sent it, where they only show that there is more, and a
page in the browser, where they choose what to click.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from whodoes.extract.html.document import Document
from whodoes.extract.html.forms import CONTROLS, could_act, is_postback_form
from whodoes.extract.html.layout import HEADINGS, Box
from whodoes.extract.html.notices import listing_frames
from whodoes.extract.html.pager import (
    ARROWS,
    PAGER,
    following_options,
    in_carousel,
    is_current,
    is_off,
    names_of,
    page_number,
    says_next,
)
from whodoes.extract.lexicon import LISTINGS, PAGE, UNSPACED, words
from whodoes.extract.values.labels import class_words
from whodoes.text.form_fields import PERSONAL_FIELDS

MARK = "whodoes-id"
"""The attribute by which the browser numbers the small, visible elements of a page."""

_TAGS = ("button", "input", "a", "li", "span", "div")
_NEAR = 8
"""How many lines may stand between a listing and its control."""
_MAX_LABEL = 60
_MIN_LETTERS = 5
_MIN_BATCH = 4
_LOAD_MORE = re.compile(
    r"load ?(?:more|next)|more (?:results|items|members|listings)|fetch more|next page"
)
_PAGING_DATA = re.compile(r"data-(?:\w+-)*(?:paged?|pages|offset|cursor)(?:-\w+)*")
_HANDLERS = re.compile(r"onclick|.*[@:.-]click.*|jsaction|data-action|hx-(?:get|post)")
_OPENS = ("aria-haspopup", "aria-expanded", "data-toggle", "data-bs-toggle")
_ENDLESS = re.compile(
    r"infinit\w* ?(?:scroll|load|list|pag)|endless|sentinel|scroll (?:trigger|load)"
    r"|load (?:more )?trigger|auto ?pager|virtual (?:scroll|list)|jscroll\b"
)
_WATCHES_SCROLL = re.compile(r"""IntersectionObserver|onscroll|['"]scroll['"]|\.scroll\(""")
_REQUESTS = re.compile(r"\bfetch\(|XMLHttpRequest|\.(?:ajax|get|post|getJSON)\(|\baxios\b")
_COUNTS_PAGES = re.compile(
    r"(?i)\b(?:\w*paged?|offset|cursor|skip|start)\b['\"]?\s*(?:[=:]|\+[+=])"
)
_ENDPOINT = re.compile(r"(?i)ajax|\bapi\b|json|\.as[hm]x")
_RESULTS = re.compile(r"result|director|member|listing|compan|\bapp\b|\broot\b|locat|dealer|exhib")
_NUMBER = re.compile(r"[\[(]?(\d{1,4})[\])]?")
_ELLIPSES = ("...", "…")


@dataclass(frozen=True, slots=True)
class Controls:
    """What a page offers to click. Each is given by its `MARK`, which only a browser sets."""

    onward: tuple[str, ...] = ()
    """"Load more" and "next", and then the number after that of the current page."""
    numbers: Mapping[int, str] = field(default_factory=dict)
    """The pages of a pager that does not say which is the current one."""
    letters: Mapping[str, str] = field(default_factory=dict)
    scrolls: bool = False
    """Whether the markup shows that the list grows as it is scrolled."""
    may_grow: bool = False
    """Whether it is a listing with scripts and no next page, which only a browser can tell."""
    is_only_page: bool = False
    """Whether it is a listing with neither a next page nor one before it."""
    links_on: bool = False
    """Whether its next page has an address, so that it needs no browser."""
    frames: tuple[str, ...] = ()
    """The addresses of the frames that seem to hold a directory page's members."""

    def __bool__(self) -> bool:
        return bool(self.onward or self.numbers or self.letters or self.scrolls)


def find_controls(
    page: Document, cards: int, listed: Collection[int], next_url: str | None
) -> Controls:
    """`listed` are the lines of the listing's `cards`, if they are known."""
    if not cards:
        is_index = page.layout.tagged("script") and page.topics & LISTINGS
        letters = _Finder(page, 0, ()).letters() if is_index else {}
        return Controls(letters=letters, frames=tuple(listing_frames(page)))
    if next_url and _is_a_page(page, next_url):
        return Controls(links_on=True)
    finder = _Finder(page, cards, listed)
    following, numbers = finder.numbered()
    has_scripts = any("json" not in box.get("type") for box in page.layout.tagged("script"))
    is_first = page_number(page.url, default=1) <= 1 and not page.related("prev")
    return Controls(
        onward=(*finder.buttons(), *following, *finder.options()),
        numbers=numbers,
        letters=finder.letters(),
        scrolls=has_scripts and is_first and finder.scrolls(),
        is_only_page=is_first,
        may_grow=has_scripts and is_first and cards >= _MIN_BATCH,
    )


def awaits_listing(page: Document) -> bool:
    """Whether a directory's page has an empty table or container for its scripts to fill."""
    if not (page.layout.tagged("script") and page.topics & LISTINGS):
        return False
    for table in page.layout.tagged("table")[:20]:
        if len(table.node.css("th")) > 1 and not table.node.css_first("td"):
            return True
    return any(
        box.start == box.end
        and (box.get("id") and _RESULTS.search(class_words(box.get("id"))))
        and "search" not in names_of(box)
        and _zone_at(page, box) == "main"
        and len(page.main) < 25
        for box in page.layout.tagged("div", "ul", "section")
    )


def _is_a_page(page: Document, next_url: str) -> bool:
    """Whether an address leads to a next page, and not to the endpoint that a button calls."""
    if next_url == page.related("next") or any(page.target(a) == next_url for a in page.anchors):
        return True
    if any(page.resolve(x.attrs.sget("value")) == next_url for _, x in following_options(page)):
        return True
    if page.root.css_first("[hx-get]"):  # each answer brings the control for the next
        return True
    return page_number(next_url, default=0) > 1 and not _ENDPOINT.search(next_url)


def _zone_at(page: Document, box: Box) -> str:
    """An element with no text of its own takes the zone of the line before it."""
    at = box.start if box.start < box.end else box.start - 1
    return page.lines[at].zone if 0 <= at < len(page.lines) else "main"


class _Finder:
    def __init__(self, page: Document, cards: int, listed: Collection[int]) -> None:
        self._page, self._cards, self._listed = page, cards, sorted(listed)
        self._in_browser = page.root.css_first(f"[{MARK}]") is not None
        self._safe_forms: dict[Box, bool] = {}

    @cached_property
    def _labelled(self) -> list[tuple[Box, str]]:
        """The small elements near the listing, with their texts, in the page's order."""
        return [
            (box, label)
            for box in self._page.layout.boxes
            if box.tag in _TAGS and box.end - box.start < 4 and self._is_near(box)
            if len(label := box.get("value") if box.tag == "input" else box.text()) <= _MAX_LABEL
        ]

    def buttons(self) -> list[str]:
        """Return the controls that say "load more" or "next"."""
        found = [(box, label) for box, label in self._labelled if self._leads_on(box, label)]
        # A wrapper has the text of its button. A button on each card opens only that card.
        outer = {parent for box, _ in found for parent in box.lineage(4)[1:]}
        found = [(box, label) for box, label in found if box not in outer]
        copies = Counter(label for _, label in found)
        most = {True: max(2, self._cards // 3), False: 2 if self._cards > 2 else 1}
        return [
            box.get(MARK)
            for box, label in found
            if copies[label] <= most[bool(_LOAD_MORE.search(_names(box)))]
        ]

    def numbered(self) -> tuple[list[str], dict[int, str]]:
        """Return the control of the page after the current one, or else those of all pages."""
        for row in self._rows(lambda text: bool(_NUMBER.fullmatch(text)) or text in _ELLIPSES):
            values = [int(found[1]) if (found := _NUMBER.fullmatch(x)) else 0 for _, x in row]
            if not any(a and b == a + 1 for a, b in pairwise(values)) and not (
                len(row) > 1 and is_postback_form(_form_of(row[0][0]))
            ):
                continue
            usable = [self._is_usable(box) for box, _ in row]
            if not any(usable):
                continue
            numbered = [at for at, value in enumerate(values) if value]
            current = [at for at in numbered if is_current(row[at][0])]
            current = current or [at for at in numbered if not usable[at]]
            if len(current) != 1:
                return [], {values[at]: row[at][0].get(MARK) for at in numbered if usable[at]}
            after = current[0] + 1
            if after < len(row) and usable[after] and values[after] in (0, values[after - 1] + 1):
                return [row[after][0].get(MARK)], {}
        return [], {}

    def options(self) -> list[str]:
        """Return the next page's option in a drop-down menu."""
        return [
            option.attrs.sget(MARK)
            for box, option in following_options(self._page)
            if self._is_near(box) and not is_off(box) and self._is_in_safe_form(box)
            if not self._in_browser or MARK in option.attributes
        ][:1]

    def letters(self) -> dict[str, str]:
        """Return the controls of an index from A to Z, unless they only move within the page."""
        for row in self._rows(lambda text: len(text) == 1 and text.isalpha()):
            found = {
                label: box.get(MARK)
                for box, label in row
                if self._is_usable(box) and not re.fullmatch(r"#[^/!].*", box.get("href"))
            }
            if len(found) >= _MIN_LETTERS and self._shows_a_part():
                return found
        return {}

    def scrolls(self) -> bool:
        for box, _ in self._labelled:
            if box.attrs and _ENDLESS.search(_names(box, box.tag, *box.attrs)):
                return True
        if self._listed:
            around = self._page.lines[self._listed[-1]].box.lineage(8)
            if any(
                _ENDLESS.search(_names(box, box.tag, *box.attrs))
                for box in around
                if box.tag != "html"
            ):
                return True
        scripts = (box.node.text() for box in self._page.layout.tagged("script"))
        return any(
            len(code) < 8_000
            and all(clue.search(code) for clue in (_WATCHES_SCROLL, _REQUESTS, _COUNTS_PAGES))
            for code in scripts
        )

    def _shows_a_part(self) -> bool:
        """Where all members are on the page, the letters only filter them."""
        lines = [self._page.lines[at] for at in self._listed]
        names = [x for x in lines if x.block.tag in HEADINGS] or [x for x in lines if x.link]
        initials = [line.text[0].lower() for line in names]
        is_whole = self._cards >= 30 or initials == sorted(initials)
        return len(set(initials)) < _MIN_LETTERS or not is_whole

    def _rows(self, is_item: Callable[[str], bool]) -> Iterator[list[tuple[Box, str]]]:
        """Yield the runs of such labels that have a container to themselves."""
        rows: dict[Box, list[tuple[Box, str]]] = defaultdict(list)
        seen: set[Box] = set()
        for box, label in self._labelled:
            if not is_item(label) or (box.tag != "input" and box.start == box.end):
                continue
            lineage = box.lineage(6)
            if box.tag not in ("a", "button", "input") and box.node.css_first("a, button"):
                continue  # the control is inside
            if seen.isdisjoint(lineage):
                seen.add(box)
                wider = (x for x in lineage[1:] if x.end - x.start > 3 or x.text() != label)
                rows[next(wider, box)].append((box, label))
        for container, row in rows.items():
            is_alone = container.end - container.start <= len(row) + _NEAR
            if len(row) > 1 and is_alone and not in_carousel(container):
                yield row

    def _is_near(self, box: Box) -> bool:
        if not self._listed:
            return _zone_at(self._page, box) != "footer"
        at = bisect_right(self._listed, box.start)
        if at == 0:  # a pager or an index above the listing
            return self._listed[0] - box.start <= 5 * _NEAR
        start = self._listed[at - 1] + 1
        if box.start - start >= 6 * _NEAR:
            return False
        texts = [line for line in self._page.lines[start : box.start] if len(line.text) > 4]
        if len(texts) > _NEAR or any(line.zone == "footer" for line in texts):
            return False
        if self._is_in_next_section(box) or any(line.block.tag in HEADINGS for line in texts):
            # A section of so few lines has no pager of its own.
            return "pager" in PAGER(" ".join(map(names_of, box.lineage(3))))
        return True

    def _is_in_next_section(self, box: Box) -> bool:
        """The last card may seem to run on into what follows, under a heading of a higher rank."""
        before = self._page.lines[max(box.start - _NEAR, self._listed[0] + 1) : box.start]
        headings = [line.block.tag for line in before if line.block.tag in HEADINGS]
        return bool(headings and self._card_heading) and headings[-1] < self._card_heading

    @cached_property
    def _card_heading(self) -> str:
        tags = Counter(self._page.lines[at].block.tag for at in self._listed)
        return min((tag for tag in HEADINGS if 2 * tags[tag] >= self._cards), default="")

    def _leads_on(self, box: Box, label: str) -> bool:
        if not (label or box.attrs):
            return False
        said = label if words(label) else f"{box.get('aria-label') or box.get('title')}"
        said = said or box.get("alt")
        names = _names(box, box.get("onclick"), box.get("name"))
        topics = CONTROLS(said)
        if "other" in topics or "elsewhere" in PAGER(said):
            return False
        is_after = not self._listed or box.start >= self._listed[0]
        is_counter = box.tag in ("span", "div") and any(map(str.isdigit, label))
        is_named = bool(_LOAD_MORE.search(names)) and (_says_more(said) or not is_counter)
        if is_named or _says_more(said):
            is_plain = not is_named and "show" not in topics and len(words(said)) < 2
            leads_on = is_after and not (is_plain and self._is_in_card(box))
        elif says_next(said) or says_next(box.get("title")) or says_next(box.get("aria-label")):
            leads_on = True
        elif any(map(_PAGING_DATA.fullmatch, box.attrs)) and "more" in words(names):
            leads_on = is_after
        else:
            around = PAGER(" ".join(map(names_of, box.lineage(4))))
            is_arrow = ARROWS.get(label) == "arrow" or (
                label in ARROWS and not any(ARROWS.get(x) == "arrow" for _, x in self._labelled)
            )
            is_paged = "pager" in around or "Page$Next" in box.get("href") + box.get("onclick")
            is_next = "next" in words(f"{names} {names_of(box.parent) if box.parent else ''}")
            leads_on = not words(label) and (
                (is_paged and (is_arrow or is_next))
                or (is_arrow and "__doPostBack" in box.get("href"))
            )
        return leads_on and self._is_usable(box, is_named=is_named) and not in_carousel(box)

    def _is_in_card(self, box: Box) -> bool:
        at = bisect_right(self._listed, box.start)
        return 0 < at < len(self._listed) and self._listed[at - 1] == box.start

    def _is_usable(self, box: Box, *, is_named: bool = False) -> bool:
        """Whether a click would run a script or post the page back, and do nothing else."""
        if (self._in_browser and MARK not in box.attrs) or any(map(is_off, box.lineage(2))):
            return False
        link = next((each for each in box.lineage(3) if each.tag == "a"), None)
        href = link.get("href").strip() if link else ""
        is_script = not href or href.lower().startswith(("#", "javascript:"))
        has_handler = any(map(_HANDLERS.fullmatch, box.attrs))
        # On the last page of an ordinary pager, its own number and "next" may link to itself.
        may_reload = has_handler or page_number(self._page.url, default=1) <= 1
        if not (is_script or (may_reload and self._page.resolve(href) == self._page.address)):
            return False
        if box.tag == "input" and box.get("type").lower() not in ("submit", "button", "image"):
            return False
        if box.tag in ("li", "span", "div") and not (
            has_handler
            or is_named
            or box.get("role") in ("button", "link")
            or re.search(r"\b(?:btn|button)\b", names_of(box))
            or any(map(_PAGING_DATA.fullmatch, box.attrs))
        ):
            return False
        if box.tag == "a" and len(box.attrs) == (MARK in box.attrs):
            return False  # how WebForms writes a link that is turned off
        if any(name in box.attrs for name in _OPENS):
            return False
        said = (
            f"{box.text()} {box.get('value')} {names_of(box)} {class_words(box.get('formaction'))}"
        )
        return "acts" not in CONTROLS(said) and self._is_in_safe_form(box)

    def _is_in_safe_form(self, box: Box) -> bool:
        form = _form_of(box)
        if owner := box.get("form"):
            form = next((x for x in self._page.layout.tagged("form") if x.get("id") == owner), form)
        if form is None:
            return True
        if not is_postback_form(form):
            if form not in self._safe_forms:
                self._safe_forms[form] = not could_act(form)
            return self._safe_forms[form]
        # One form holds the whole page, so a control is judged by the fields that stand with it.
        beside = [x for x in box.lineage(5)[1:] if x.end - x.start < 2 * _NEAR and x is not form]
        in_card = beside and self._listed and beside[-1].start <= self._listed[-1]
        return not beside or bool(in_card) or not beside[-1].node.css_first(PERSONAL_FIELDS)


def _says_more(text: str) -> bool:
    """Whether a text means "show more members", unlike "More Than Movers"."""
    topics = CONTROLS(text)
    if UNSPACED.search(text):
        return len(text) <= 16 and "more" in topics
    tokens = [token for token in words(text) if not token.isdigit()]
    if "more" in topics:
        is_about_members = PAGE(text) & {"results", "businesses"}
        return len(tokens) <= (6 if "show" in topics or is_about_members else 1 + (len(text) < 12))
    return "show" in topics and len(tokens) <= 4 and ("all" in topics or "next" in PAGER(text))


def _form_of(box: Box) -> Box | None:
    return next((each for each in box.lineage() if each.tag == "form"), None)


def _names(box: Box, *others: str) -> str:
    """Return an element's class and id, and some other names, as plain words."""
    return " ".join(words(f"{names_of(box)} {class_words(' '.join(others))}"))
