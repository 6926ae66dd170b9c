"""Reading a page as a business speaking on its own site."""

from collections.abc import Collection
from dataclasses import replace

from whodoes.extract.html.records import completed, with_source
from whodoes.extract.html.setting import MAX_LINES, PageContext
from whodoes.extract.html.single.business import Reading, read_business
from whodoes.extract.html.single.offers import introduction, services
from whodoes.extract.lexicon import LISTINGS, NOTHING, OWN_PAGES
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.names import alike
from whodoes.extract.values.wording import stated_area
from whodoes.urls import origin_of

WEIGHTS = {
    "doubt": -2.7,
    "known": 4.0,
    "declared": 1.5,
    "phone": 1.5,
    "address": 1.0,
    "contacts in the content": 1.5,
    "speaks for itself": 1.0,
    "offers something": 1.0,
    "page of its own": 1.5,
    "lists its services": 1.0,
    "home page": 1.0,
    "in a directory": -10.0,
    "page of other things": -3.6,
    "page of businesses": -1.0,
    "repeats other things": -3.5,
    "only links": -2.0,
}


def read_company(
    setting: PageContext, listed: Collection[int], *, repeats_other_things: bool
) -> Reading | None:
    """`listed` are lines that may be about other businesses. They are read, but prove nothing."""
    page = setting.page
    if not setting.owner:
        return None
    name, source = setting.owner
    content = page.main[:MAX_LINES]
    frame = [line for line in page.lines if line.zone != "main"][-MAX_LINES:]
    record, rest = read_business(setting, name, content + frame, page.anchors)
    body = [entry for entry in rest if entry.line.zone == "main"]
    intro = introduction(page, rest, name)
    area = next((entry.text for entry in rest if entry.label == "area"), None)
    record = replace(
        record,
        kind="company",
        descriptions=services(page, body, name),
        introduction=intro,
        area_served=area or stated_area(" . ".join(entry.text for entry in rest)[:20_000]),
        website=origin_of(page.address) + "/" if page.address else None,
        found_by={"name": source},
    )
    record = with_source(record, "page text")
    declared = next((r for r in setting.declared.businesses if alike(r.name, name)), None)
    if declared:
        record = completed(record, replace(declared, profile_url=None))
    is_known = bool(setting.known.company and record.descriptions)
    if intro and not record.descriptions:
        record = with_source(replace(record, descriptions=(intro,)), "page text")

    said = [cues_of(line.text) for line in content if line.index not in listed]
    prose = NOTHING.union(*(cues for cues in said if "prose" in cues))
    anywhere = NOTHING.union(*said, *(cues_of(line.text) for line in frame))
    is_own_page = bool(page.topics & OWN_PAGES)
    linked = sum(len(line.text) for line in content if line.link)
    signals = {
        "doubt": True,
        "known": is_known,
        "declared": bool(declared and (declared.address or declared.phones)),
        "phone": bool(record.phones) and (not listed or "phone" in anywhere),
        "address": bool(record.address) and (not listed or bool(anywhere & LOCATED)),
        "contacts in the content": any(cues & (LOCATED | {"phone", "email"}) for cues in said),
        "speaks for itself": "we" in prose,
        "offers something": "offer" in prose or "services" in page.topics,
        "page of its own": is_own_page,
        "lists its services": "services" in page.topics and len(record.descriptions) > 1,
        "home page": not page.path and not is_own_page,
        # A company may list its stockists, and still has pages of its own.
        "in a directory": setting.in_directory and not (setting.known.company and is_own_page),
        "page of other things": "other" in page.topics and not is_own_page,
        "page of businesses": bool(page.topics & (LISTINGS | {"categories"})),
        "repeats other things": repeats_other_things and not is_own_page,
        "only links": linked > 0.6 * sum(len(line.text) for line in content) and not is_own_page,
    }
    return Reading(record, signals, WEIGHTS)
