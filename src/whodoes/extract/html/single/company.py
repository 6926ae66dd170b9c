"""Reading a page as one on which a business speaks for itself."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from whodoes.extract.html.context import MAX_LINES, PageContext
from whodoes.extract.html.data.markers import own_point
from whodoes.extract.html.layout import HEADINGS
from whodoes.extract.html.records import completed, with_source
from whodoes.extract.html.single.contacts import contact_mentions
from whodoes.extract.html.single.headings import with_headings
from whodoes.extract.html.single.offers import introduction, services
from whodoes.extract.lexicon import LISTINGS, NOTHING, OWN_PAGES, PAGE
from whodoes.extract.models import Features
from whodoes.extract.site.evidence import ContactMention
from whodoes.extract.values.coordinates import point_in
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.names import alike
from whodoes.extract.values.wording import stated_area
from whodoes.model import Record

_PAGE_CLUES = {
    "contact": "on a contact page",
    "offices": "on a contact page",
    "legal": "on a legal page",
    "other": "on a page of other things",
}
_FIRST_PERSON = re.compile(r"\b(?:I(?:['’]m| [a-z])|[Mm]y [a-z]|[Ii]ch |[Jj]e )|我(?!们)")
_SECTIONS = OWN_PAGES | {"projects", "showcase", "team"}
_SURELY_LISTED = 0.95
_NOT_TAKEN: dict[str, Any] = {
    **dict.fromkeys(("phones", "faxes", "emails"), ()),
    **dict.fromkeys(("address", "profile_url", "rating", "review_count")),
}
"""Of its structured data: contacts are weighed over the whole site, and it cannot rate itself."""


def read_company(
    context: PageContext, listed: Mapping[int, float]
) -> tuple[Record, list[ContactMention]]:
    """Return the business's own words, and every contact that may be its own.

    `listed` gives, for the lines of cards, the probability that they are another business's.
    """
    page, name = context.page, context.owner
    lines = [line for line in page.lines if listed.get(line.index, 0) < _SURELY_LISTED]
    lines = lines[:MAX_LINES] + [x for x in lines[MAX_LINES:] if x.zone != "main"][-MAX_LINES:]
    entries = context.entries_of(lines)
    body = [entry for entry in entries if entry.line.zone == "main"]
    is_about_it = not page.topics & {"other", "legal", "team"} or page.topics & OWN_PAGES
    declared = next((r for r in context.declared.businesses if alike(r.name, name)), None)
    qualifications = context.qualifiers.of_owner(name, context.names_the_owner, listed)
    for field in ("opening_hours", "founded") if declared else ():
        if getattr(declared, field):  # its structured data is surer than its text
            qualifications.pop(field, None)
    record = Record(name, page.url, "company", **qualifications)
    if is_about_it or not page.path:
        area = next((entry.text for entry in entries if entry.label == "area"), None)
        record = replace(
            record,
            descriptions=services(page, body, name),
            introduction=introduction(page, entries, name),
            area_served=area or stated_area(" . ".join(entry.text for entry in entries)[:20_000]),
        )
    if "contact" in page.topics:
        latitude, longitude = point_in([*page.layout.tagged("iframe"), *page.anchors[:MAX_LINES]])
        if latitude is None:
            latitude, longitude = own_point(page)
        record = replace(record, latitude=latitude, longitude=longitude)
    record = with_source(record, "page text")
    if is_about_it or not page.path:
        record = with_headings(record, page)
    if declared:
        record = completed(record, replace(declared, **_NOT_TAKEN))
    clues = [clue for topic, clue in _PAGE_CLUES.items() if topic in page.topics][:1]
    mentions = contact_mentions(context, entries, listed)
    return record, [replace(mention, clues=mention.clues.union(clues)) for mention in mentions]


def company_features(
    context: PageContext, contacts: Sequence[ContactMention], other_things: float
) -> Features:
    """`other_things` is the share of the page that products, posts and the like take up."""
    page = context.page
    content = page.main[:MAX_LINES]
    said = [cues_of(line.text) for line in content]
    prose = [cues for cues in said if "prose" in cues]
    sentences = [line for line in content if "prose" in cues_of(line.text)]
    spoken = NOTHING.union(*prose)
    own = [mention for mention in contacts if "in a card" not in mention.clues]
    kinds = {mention.kind for mention in own}
    menu = context.menu
    size = sum(len(line.text) for line in content)
    is_own_page = bool(context.topics & OWN_PAGES)
    sections = PAGE(" | ".join(x.text[:40] for x in content if x.block.tag in HEADINGS))
    return {
        "phone": "phone" in kinds,
        "email": "email" in kinds,
        "a phone or two": 0 < len({m.value for m in contacts if m.kind == "phone"}) < 4,
        "names its owner": any(context.names_the_owner(line.text) for line in sentences[:30]),
        "contacts in the content": any("in the frame" not in m.clues for m in own),
        "says we": "we" in spoken,
        "says I": min(
            sum(bool(_FIRST_PERSON.search(line.text[:500])) for line in content)
            / max(len(prose), 3),
            1,
        ),
        "offers something": "offer" in spoken or "services" in context.topics,
        "owner named like a business": context.models.name.probability(context.owner),
        "owner plainly named": context.is_owner_plain,
        "owner names a trade": bool(cues_of(context.owner) & {"trade", "legal"}),
        "links to its contact page": "contact" in menu,
        "links to its services": "services" in menu,
        "links to an archive or a forum": "publishing" in menu,
        "calls itself a blog or docs": "publishing" in PAGE(f"{page.title[:300]} {page.path}"),
        "shows code": bool(page.layout.tagged("pre", "code")),
        "dated entries": min(sum("date" in cues or "post" in cues for cues in said) / 5, 1),
        "page of its own": is_own_page,
        "sections of a company": min(len(_SECTIONS & sections) / 3, 1),
        "leads back to a list": context.leads_back,
        "a contact form": bool(page.layout.tagged("textarea"))
        and "contact" in sections | page.topics,
        "home page": not page.path,
        "in a directory": context.in_directory,
        "page of other things": bool(page.topics & {"other", "team"}) and not is_own_page,
        "page of businesses": bool(page.topics & (LISTINGS | {"categories"})) and not is_own_page,
        "repeats other things": max(other_things, context.declared.other_things > 2)
        * (not is_own_page),
        "mostly links": sum(len(x.text) for x in content if x.link)
        / max(size, 1)
        * (not is_own_page),
        "many links": min(max(math.log((len(page.anchors) + 1) / 60), 0), 2) * (not is_own_page),
        "next to no text": size < 100 and not own,
    }
