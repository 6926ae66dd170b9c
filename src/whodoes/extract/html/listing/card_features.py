"""Features of a card's body: contacts, prices, dates."""

import re
from typing import NamedTuple

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Box, Line
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.name_features import is_a_count, names_a_firm
from whodoes.extract.lexicon import NOTHING, PAGE, TEXT, Topics
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.gazetteer import is_a_place, names_a_place
from whodoes.extract.values.names import is_a_kind, is_personal, is_spelled_in, may_be_name
from whodoes.extract.values.phones import digits_of, find_numbers
from whodoes.extract.values.places import may_be_premises, may_be_street
from whodoes.extract.values.websites import outside_url
from whodoes.urls import site_of

_COMMA = re.compile("[,،]")
_SINCE = re.compile(r"(?i)\b(?:since|founded|established|seit|gegründet|depuis|desde|sinds)\b")
_ENDS_WITH_A_NUMBER = re.compile(r"[^:#] \d{8,11}$")
_DATELINE = re.compile(r"(?:\d\d?[./ ]+\w{1,9}[./ ]+|\w{3,9}\.? \d\d?, )20\d\d ?[|:–—-]")
_RESEARCH_GROUP = re.compile(r"(?i)\b(?:lab\w*|groups?|team|chair|unit|gruppe|équipe|grupo)\b")
_COUNT = re.compile(r"\(\d+\)$")
_COMMON_NOUN = re.compile(
    r"[A-Z][a-z]+(?:[ ,&-]+[a-z]+)+|[A-Z][a-z]+(?:ers|ors|ists|ants|ians|ing)"
)
_CATEGORY_PATH = re.compile(r"(?:[ck]at[eé]gor|rubri|\btags?\b)[^/]*[/=][^/]*/?$", re.IGNORECASE)


class Contents(NamedTuple):
    """The lines and links of a card, and the contacts among them."""

    lines: list[Line]
    found: dict[str, Topics]
    """The cues of each text."""
    cues: Topics
    hrefs: list[str]
    phones: set[str]
    addresses: set[str]
    sites: set[str]


def contents_of(page: Document, card: Card) -> Contents:
    lines = [line for line in card.lines(page)[:80] if not line.pictured]
    found = {line.text: cues_of(line.text) for line in lines}
    links = card.anchors(page)[:30]
    hrefs = [link.get("href") for link in links]
    sites = {site_of(url) for link in links if (url := outside_url(page, link))}
    return Contents(
        lines,
        found,
        NOTHING.union(*found.values()),
        hrefs,
        {_numbers(text) for text in _having("phone", found)}
        or {href for href in hrefs if href.startswith("tel:")}
        or {text for text in found if _ENDS_WITH_A_NUMBER.search(text[-30:])},
        {text for text, cues in found.items() if not cues.isdisjoint(LOCATED)},
        sites | _having("web", found),
    )


def _numbers(text: str) -> str:
    """Leave out the words: a firm may repeat its one phone in many sentences."""
    return " ".join(digits_of(number.written) for number in find_numbers(text)) or text


def card_features(
    context: PageContext, card: Card, contents: Contents, new: tuple[bool, ...]
) -> dict[str, float]:
    """`new` says whether it has phones, addresses and sites that no card before it has."""
    page, name, own = context.page, card.name.text, cues_of(card.name.text)
    lines, found, cues, hrefs, phones, addresses, sites = contents
    has_phones, has_addresses, has_sites = new
    emails = _having("email", found) or {href for href in hrefs if href.startswith("mailto:")}
    labels = {context.labels.of(line, card.name.line) for line in lines[:12]}
    has_place = not has_addresses and _has_place(contents, labels)
    is_found = has_phones or has_addresses or has_sites or has_place
    is_linked = any(is_spelled_in(name, href) for href in (*hrefs[:6], *sites, *emails))
    leading = [own, *(found[x.text] for x in lines[:3] if x.link or x.block.tag in HEADINGS)]
    is_person = not own & {"legal", "trade"} and _has_a_role(name, contents)
    is_dated = "date" in own or any(not _SINCE.search(text) for text in _having("date", found))
    is_dated = is_dated or any(_DATELINE.match(text) for text in _having("prose", found))
    return {
        "phones": has_phones,
        "addresses": has_addresses,
        "places": has_place,
        "websites": has_sites,
        "their own websites": has_sites and any(is_spelled_in(name, site) for site in sites),
        "rated or open": is_found and not phones and _is_rated_or_open(found, cues),
        "reviewed": "review" in labels and "goods" not in cues,
        "menus": len(lines) > 1 and not (sites or phones) and all(map(_is_a_menu_item, lines)),
        "say what they do": "trade" in own
        and bool(cues & {"offer", "trade", "we"})
        and not cues & {"date", "price", "rating", "post", "hours", "job"},
        "emails": bool(emails),
        "the same phone": bool(phones) and not has_phones,
        "speak of the owner": not has_phones and context.names_the_owner(" ".join(found)),
        "the site's mail": any(page.site and f"@{page.site}" in email for email in emails),
        "descriptions": "prose" in cues,
        "described by name": any(name[:20] in text[:80] for text in _having("prose", found)),
        "prices": "price" in cues | own and not has_phones,
        "dates": is_dated and not has_phones,
        "goods": "goods" in cues,
        "research": _RESEARCH_GROUP.search(name) is not None
        and "research" in cues | own
        and not has_phones,
        "properties": {"property", "price"} <= cues | own and "rating" not in cues,
        "jobs": "job" in cues | own,
        "job titles": is_person or any("role" in c and "legal" not in c for c in leading),
        "posts": "post" in cues and "rating" not in cues and not has_phones,
        "out of reach": not (
            is_found or phones or addresses or emails or is_linked or card.name.line.link
        ),
        "categories": not (any(new) or "legal" in own)
        and (_is_counted(card, lines) or (not has_place and _is_a_category(card))),
        "bare links": not lines and not sites and card.name.line.link is not None,
        "echoed in links": is_linked,
        "names another": "legal" not in own
        and any(names_a_firm(page, x, card) for x in lines[:12]),
        "holds other names": _holds_another(card, lines),
    }


def _is_a_menu_item(line: Line) -> bool:
    return line.link is not None and not line.lead and line.link.end - line.link.start == 1


def _has_a_role(name: str, contents: Contents) -> bool:
    """Whether a job title follows a name, and is not that of the firm's contact person."""
    texts = [line.text for line in contents.lines[:2]]
    if not any("role" in contents.found[text] and ":" not in text for text in texts):
        return False
    return is_personal(name) or not is_personal(texts[0].partition(",")[0])


def _has_place(contents: Contents, labels: set[str | None]) -> bool:
    lines, found = contents.lines, contents.found
    if contents.cues & {"place", "road"}:
        return True
    if not contents.addresses and not {"address", "place"}.isdisjoint(labels):
        return True
    return any(_may_be_placed(line.text, found[line.text]) for line in lines[:8])


def _is_rated_or_open(found: dict[str, Topics], cues: Topics) -> bool:
    """A time alone may be that of a post, and goods and reviewers have ratings too."""
    if cues & {"date", "price", "job"} or {"we", "praise"} <= cues:
        return False
    return "rating" in cues or any("hours" in TEXT(text) for text in _having("hours", found))


def _may_be_placed(text: str, cues: Topics) -> bool:
    if cues - {"department", "trade"}:
        return False
    is_numbered = any(map(str.isdigit, text))
    return names_a_place(text) or (
        is_numbered and bool(_COMMA.search(text)) and (may_be_premises(text) or may_be_street(text))
    )


def _having(cue: str, found: dict[str, Topics]) -> set[str]:
    return {text for text, cues in found.items() if cue in cues}


def is_a_category_link(link: Box) -> bool:
    return bool(_CATEGORY_PATH.search(link.get("href")))


def _is_counted(card: Card, lines: list[Line]) -> bool:
    """Whether a name comes with a count of entries."""
    counts = (is_a_count(line.text) for line in lines[:3] if not line.link)
    return _COUNT.search(card.name.line.text[-9:]) is not None or any(counts)


def _is_a_category(card: Card) -> bool:
    """Whether a name is that of a trade or a town, or is filed as one."""
    name, link = card.name.text, card.name.line.link
    return bool(
        is_a_kind(name)
        or is_a_place(name)
        or _COMMON_NOUN.fullmatch(name)
        or "businesses" in PAGE(name.rpartition(" in ")[0])
        or (link and is_a_category_link(link))
    )


def _holds_another(card: Card, lines: list[Line]) -> bool:
    """Whether a card has a second line that is set like its name, as a run of cards would."""
    own = card.name.line
    is_styled = bool(own.block.classes or own.box.classes) or own.block.tag in HEADINGS
    if own.block.tag in ("td", "th") or own.pictured or not (is_styled or own.box is not own.block):
        return False
    return any(
        line.box.path == own.box.path
        and (line.box.classes, line.block.classes) == (own.box.classes, own.block.classes)
        and line.block is not own.block
        and (is_styled or line.block.parent is own.block.parent)
        and (
            line.block.nth == own.block.nth
            or line.block.parent is own.block.parent
            or line.block.tag in HEADINGS
        )
        and may_be_name(line.text)
        and not cues_of(line.text) & (PLACED | {"prose"})
        for line in lines
    )
