"""What a page says about its results: their subject, their number, or why there are none."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box, Line
from whodoes.extract.html.pager import is_off, names_of
from whodoes.extract.lexicon import LISTINGS, PAGE, words

Obstacle = Literal["needs a browser", "behind a search form", "blocked"]

_COUNT = r"(?<![\d.,])(\d{1,3}(?:[,. ]\d{3}){1,2}|\d{1,7})"
_RANGE_OF = re.compile(
    rf"\d ?(?:[–-]|to|bis|à|a) ?[\d,.]+ (?:\w+ )?(?:of|von|sur|de|di|van|av|z|из) "
    rf"(?:about )?{_COUNT}"
)
_SHOWN_OF = re.compile(rf"{_COUNT} (?:\w+ )?(?:out of|of|von|sur|de|di|van|av|af|z|из|/) {_COUNT}")
_COUNTED = re.compile(rf"{_COUNT}\+? ?([^\W\d]+(?: [^\W\d]+)?)|([^\W\d]+)(?: found)?: {_COUNT}")
_OF_PAGES = re.compile(r"(?i)(?:p[aá]g\w*|seite|stron\w|stran\w+|sid[ae]|страница|step):? $")
_ASKS_FOR_SCRIPTS = re.compile(
    r"""(?:enable|requires?|activ\w+|turn\son).{0,30}javascript
    # Hauliers and builders speak of loading too.
    | \bloading(?:\s\w+){0,3}\W{0,2}(?:\.\.|…|please\swait) | ^\W*loading\W*$ | \bis\sloading
    | ^loading\s(?:the\s)?(?:results|data|content|map|member|director|listing)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_ROBOT_CHECK = re.compile(
    r"(?i)\b(?:human|robot|unusual traffic|your browser|(?:you|request|ip) [\w ]{0,20}blocked)\b"
)
_TITLE_PARTS = re.compile(r"\s[|–—-]\s|:\s")
_YEAR = re.compile(r"20[123]\d")
_SEARCH = re.compile(r"search|find|such|recherch|busca|cerca|zoek|keyword|postcode|zip", re.I)
_OTHER_FRAME = re.compile(
    r"(?i)youtu|vimeo|facebook|twitter|instagram|captcha|tagmanager|doubleclick|\bads?\b|\bforms?\b"
    r"|maps/embed|output=embed|calendar|consent|cookie|newsletter|(?<![a-z])log.?in"
    r"|(?:video|player|advert(?:isement)?|chat(?:bot|box)?)s?(?-i:(?![a-z]))"
)
_DIGIT = re.compile(r"\d")
_LITTLE_TEXT = 600
_MENU_LINKS = 3
_OPENING, _OPENING_LINES = 1200, 60


def context_of(page: Document) -> str | None:
    """Return the listing's own heading, or else its breadcrumb or its title."""
    trail = [line.text for line in page.lines if line.zone == "trail" and words(line.text)]
    headline = page.headline if page.headline and page.headline.zone == "main" else None
    return ((headline and headline.text) or " > ".join(trail[1:]) or page.title)[:300] or None


def opening_of(main: Iterable[Line]) -> str:
    """Return the start of a page's own text, without its lists of links."""
    prose = (line.text for line in main if not line.link or line.lead)
    return " ".join(islice(prose, _OPENING_LINES))[:_OPENING]


def stated_total(page: Document, shown: int, outside: list[str]) -> int | None:
    """Return the size that a listing states in the lines `outside` of its cards."""
    texts = [text for text in (*outside, page.title) if len(text) < 160 and _DIGIT.search(text)]
    for text in texts:
        if (found := _RANGE_OF.search(text)) and (total := _number(found[1])) >= shown:
            return total
    if of_all := _total_after(shown, texts):
        return of_all
    for text in texts:
        for found in _COUNTED.finditer(text):
            if _YEAR.fullmatch(count := found[1] or found[4]):  # as in "2026 Exhibitors"
                continue
            if (total := _number(count)) >= shown and "results" in PAGE(found[2] or found[3]):
                return total
    return None


def shows_all(shown: int, outside: list[str]) -> bool:
    """Whether a listing says "8 of 8". "8 results" may count only those that are loaded."""
    return _total_after(shown, (text for text in outside if len(text) < 160)) == shown


def _total_after(shown: int, texts: Iterable[str]) -> int | None:
    for text in texts:
        found = _SHOWN_OF.search(text)
        if found and _number(found[1]) == shown <= _number(found[2]):
            return None if _OF_PAGES.search(text[: found.start()]) else _number(found[2])
    return None


def _number(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def find_obstacle(page: Document) -> Obstacle | None:
    """Return what seems to hide the records of a page that has none."""
    text = "\n".join(line.text for line in page.main)
    if _is_blocked(page):
        return "blocked"
    if len(text) > _LITTLE_TEXT:
        return None
    scripts = [box for box in page.layout.tagged("script") if "json" not in box.get("type")]
    is_shell = len(text) < 100 and len(page.anchors) < 5 and not any(listing_frames(page))
    if scripts and (is_shell or _ASKS_FOR_SCRIPTS.search(text)):
        return "needs a browser"
    links = sum(line.link is not None for line in page.main)
    if links < 5 and any(_is_search(page, form) for form in page.layout.tagged("form")[:10]):
        return "behind a search form"
    return None


def _is_blocked(page: Document) -> bool:
    """A page with its site's menu may well speak of a "security check", or have a captcha."""
    text = f"{page.title} {page.text}"
    if len(page.text) >= 3 * _LITTLE_TEXT or "blocked" not in PAGE(text):
        return False
    headings = [*_TITLE_PARTS.split(page.title), page.headline.text if page.headline else ""]
    own_links = {url for a in page.anchors if (url := page.target(a) or "").startswith(page.origin)}
    return (
        len(own_links - {"", page.address}) < _MENU_LINKS
        or any("blocked" in PAGE.exactly(heading) for heading in headings)
        or bool(_ROBOT_CHECK.search(text) and not page.layout.tagged("textarea"))
    )


def listing_frames(page: Document) -> Iterator[str]:
    """Yield the large frames of a directory's page that has little else."""
    frames = page.layout.tagged("iframe", "frame")[:10]
    if not (frames and page.topics & LISTINGS and len(page.main) < 25):
        return
    for box in frames:
        url, names = page.resolve(box.get("src") or box.get("data-src") or "#"), names_of(box)
        is_small = any(re.fullmatch(r"\d\d?(?:px)?", box.get(x)) for x in ("width", "height"))
        is_other = _OTHER_FRAME.search(f"{url} {names} {box.get('title')}")
        is_own = not {"header", "footer", "aside", "noscript"}.intersection(box.path.split(">"))
        if url and url != page.address and is_own and not (is_small or is_other or is_off(box)):
            yield url


def _is_search(page: Document, form: Box) -> bool:
    """Whether a form searches, and belongs to the page rather than to every page's frame."""
    html = form.node.html or ""
    in_frame = any(tag in form.path.split(">") for tag in ("header", "nav", "footer", "aside"))
    zones = {line.zone for line in page.lines[form.start : form.end]}
    is_other = "password" in html or "<textarea" in html
    return not (in_frame or is_other) and zones <= {"main"} and bool(_SEARCH.search(html))
