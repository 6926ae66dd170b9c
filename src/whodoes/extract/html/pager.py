"""Finding the next page of a listing. Clues add up for each URL, and the best sum wins."""

import re
from collections import defaultdict
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box
from whodoes.extract.lexicon import UNSPACED, Lexicon, word_lists, words
from whodoes.extract.values.labels import class_words
from whodoes.text.memo import memoised
from whodoes.urls import site_of

PAGER = Lexicon(word_lists("pager"))
_OF_NEXT = frozenset({"next", "page"})
_PHRASES_FOR_NEXT = PAGER.words_of("next")
_WEIGHTS = {
    "rel": 3.0,
    "word": 3.0,
    "number": 3.0,
    "attribute": 2.0,
    "arrow": 1.5,
    "double arrow": 1.0,
    "in a pager": 1.0,
    "counts up": 1.5,
    "elsewhere": -2.5,
}
_ENOUGH = 2.5
_MAX_MENUS = 20
_PAGE_SIZE = re.compile(r"size|per.?page|limit")

ARROWS = dict.fromkeys([">", "›", "→", "▶", "►", "▸", "❯", "〉", "＞", "⟩", "->"], "arrow")
ARROWS |= dict.fromkeys(["»", ">>", "≫", "››", "⇒"], "double arrow")
_LABELLING = frozenset({"rel", "title", "aria-label"})
_URL_ATTRIBUTES = re.compile(r"data-.*(?:url|href|link|next).*|hx-get")
_NUMBER = re.compile(r"\W*(?:page )?(\d{1,5})\W*", re.IGNORECASE)
_NEIGHBOURS = re.compile(r"(?<![\d.,:/-])(\d+)(?=\D{1,12}(\d+))")
_PAGE_IN_URL = re.compile(
    r"(?<![a-z])(?:p|pg|page[a-z_]{0,7}|pagina|seite|strona|sayfa|trang)[=/_-]?(\d{1,5})(?!\w)",
    re.IGNORECASE,
)


def find_next(page: Document) -> str | None:
    clues: dict[str, set[str]] = defaultdict(set)
    if url := page.related("next"):
        clues[url].add("rel")
    for box, href in _controls(page):
        if (found := _clues(page, box)) and (url := page.resolve(href)):
            clues[url] |= found
    for url in _after_current_number(page):
        clues[url].add("number")
    for _, option in following_options(page):
        value = option.attrs.sget("value")
        if re.match(r"[/?]|https?:|[\w-]+\.\w{3,4}(?:\?|$)", value) and (
            url := page.resolve(value)
        ):
            clues[url].add("number")
    following = page_number(page.url, default=1) + 1
    # A saved file may come with no address or a wrong one, and still name its own.
    stated = page.related("canonical") or page.resolve(page.first_meta("og:url") or "#")
    sites = {page.site, site_of(stated) if stated else page.site}
    scores = {}
    for url, found in clues.items():
        if page_number(url, default=0) == following:
            found.add("counts up")
        if url != page.address and (site_of(url) in sites or len(found) > 1 or not page.site):
            scores[url] = sum(_WEIGHTS[clue] for clue in found)
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _ENOUGH else None


def following_options(page: Document) -> Iterator[tuple[Box, LexborNode]]:
    """Yield each drop-down menu of page numbers, with its option after the selected one."""
    for box in page.layout.tagged("select")[:_MAX_MENUS]:
        options = [x for x in box.node.css("option") if any(map(str.isdecimal, x.text()))]
        texts = [each.text().strip() for each in options[:5]]
        counts_up = [re.findall(r"\d+", x)[0] for x in texts] == list("12345"[: len(texts)])
        ends = [[int(n) for n in re.findall(r"\d{1,7}", x)] for x in texts[:2]]
        has_ranges = ends[1:] and ends[0][0] == 1 and ends[0][1:2] == [ends[1][0] - 1]
        around = page.lines[max(box.start - 1, 0) : box.start + 1]
        before = " ".join(line.text for line in around if len(line.text) < 40)
        said = " ".join(
            (names_of(box), class_words(box.get("name")), box.get("aria-label"), *texts)
        )
        is_paged = PAGER(f"{said} {before}") & {"page", "pager"} and not _PAGE_SIZE.search(said)
        current = next((n for n, x in enumerate(options) if "selected" in x.attributes), 0)
        if is_paged and (counts_up or has_ranges) and options[current + 1 :]:
            yield box, options[current + 1]


def page_number(url: str, default: int) -> int:
    numbers = _PAGE_IN_URL.findall(url)
    return int(numbers[-1]) if numbers else default


def _controls(page: Document) -> Iterator[tuple[Box, str]]:
    """Yield the elements that lead to a URL, through `href` or a data attribute."""
    for box in page.layout.tagged("a", "button", "div", "li", "span", "nav", "ul"):
        href = box.attrs.get("href")
        if href and not href.startswith(("#", "javascript:")):
            # Most links fail these quick checks.
            text = page.text_of(box) if box.end - box.start < 4 else "a whole card"
            if (
                len(text) < 3
                or "next" in box.classes
                or not _LABELLING.isdisjoint(box.attrs)
                or says_next(text)
            ):
                yield box, href
        elif len(box.attrs) > bool(box.classes):
            for name, value in box.attrs.items():
                if value and _URL_ATTRIBUTES.fullmatch(name) and ("/" in value or "?" in value):
                    yield box, value


def _clues(page: Document, box: Box) -> set[str]:
    lines = page.lines[box.start : box.end] if box.end - box.start < 4 else []
    text = page.text_of(box) if lines else ""
    label = " ".join(
        [box.get("title"), box.get("aria-label"), *(x.text for x in lines if x.pictured)]
    )
    clues = {ARROWS[text]} if text in ARROWS else set()
    if says_next(text) or says_next(label):
        clues.add("word")
    if "next" in box.get("rel").lower():
        clues.add("rel")
    if any(name.startswith("data-next") for name in box.attrs):
        clues |= {"attribute", "in a pager"}
    if not clues and "next" not in box.classes and (len(text) > 2 or box.end - box.start > 3):
        return clues
    near = PAGER(" ".join([label, *map(names_of, box.lineage(2))]))
    around = PAGER(" ".join(map(names_of, box.lineage(5))))
    if "carousel" in around and "pager" not in near:
        return set()
    if "next" in near or (not text and re.search("next|right", box.node.inner_html or "")):
        clues.add("attribute")
    if "elsewhere" in near | PAGER(text) and "word" not in clues:
        clues.add("elsewhere")
    if clues and "pager" in around:
        clues.add("in a pager")
    return clues


def names_of(box: Box) -> str:
    return class_words(f"{box.classes} {box.get('id')}") if box.tag != "body" else ""


def says_next(text: str) -> bool:
    """Whether a text means "next page", unlike "Next Day Couriers"."""
    return len(text) < 40 and _are_words_for_next(text.rstrip("0123456789"))


@memoised(5_000)
def _are_words_for_next(text: str) -> bool:
    if UNSPACED.search(text):
        return len(text) <= 12 and "next" in PAGER(text)
    tokens = words(text)
    for token in tokens:
        if not (token.isdigit() or PAGER.of_word(token) & _OF_NEXT):
            return "_".join(tokens) in _PHRASES_FOR_NEXT
    return "next" in PAGER.of_words(tokens)


def _after_current_number(page: Document) -> Iterator[str]:
    """Yield the link that follows the one number in a row of numbers that is not a link."""
    numbered = [
        (box, int(found[1]), url)
        for box in page.anchors
        if box.start < box.end <= box.start + 2
        and (found := _NUMBER.fullmatch(page.text_of(box)[:20]))
        and (url := page.target(box))
    ]
    linked = {(box.start, number): box for box, number, _ in numbered}
    for box, number, url in numbered:
        near = range(max(box.start - 2, 0), box.start + 1)
        before = next((linked[at, number - 1] for at in near if (at, number - 1) in linked), None)
        if before:
            is_next = is_current(before)
        else:
            row = " ".join(page.lines[at].text[-200:] for at in near)
            pair = str(number - 1), str(number)
            is_next = pair[0] in row and pair in _NEIGHBOURS.findall(row)
        if is_next and number > 1:
            in_calendar = "carousel" in PAGER(" ".join(map(names_of, box.lineage(6))))
            if not in_calendar:
                yield url


def in_carousel(box: Box) -> bool:
    return "carousel" in PAGER(" ".join(map(names_of, box.lineage(4))))


def is_off(box: Box) -> bool:
    return (
        "disabled" in box.attrs
        or "hidden" in box.attrs
        or box.get("aria-disabled") == "true"
        or bool(
            re.search(
                r"(?i)disabled(?!:)|\b(?:inactive|d-none)\b|(?<!\S)(?:hidden|done)(?!\S)",
                box.classes,
            )
        )
        or "display:none" in box.get("style").replace(" ", "")
    )


def is_current(box: Box) -> bool:
    return any(
        each.get("aria-current") not in ("", "false")
        or re.search(r"\b(?:current|active|selected)\b", names_of(each))
        for each in box.lineage(2)
        if each.end - each.start < 3
    )
