"""The reader of web pages."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from whodoes.extract.barriers import NEARLY_ALL, Barrier
from whodoes.extract.html.controls import Controls, awaits_listing, find_controls
from whodoes.extract.html.data.markers import with_markers
from whodoes.extract.html.detection import Detection
from whodoes.extract.html.document import Document
from whodoes.extract.html.forms import find_searches
from whodoes.extract.html.links import find_links
from whodoes.extract.html.notices import find_obstacle, opening_of, shows_all, stated_total
from whodoes.extract.html.pager import find_next
from whodoes.extract.html.rules import rule_for
from whodoes.extract.models import POSSIBLE, fitted_models
from whodoes.extract.reader import DocumentHead, Extraction, PossibleRecord, RawDocument, Reader
from whodoes.extract.site.judgment import REMEMBERED, judge_site
from whodoes.extract.site.memory import SiteMemory
from whodoes.extract.values.names import alike
from whodoes.extract.values.regions import check_region, page_regions
from whodoes.files import encoding_and_text
from whodoes.model import LIKELY

_ROOT = re.compile(r"<(!doctype\s+html|html)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(head|body|title|meta|script|div|table|ul|h[1-6]|p|a|br)[\s>/]", re.IGNORECASE)
_OTHER_DATA = re.compile(rb"<\?xml|\{|\[\s*[{\[]")
_MEDIA_TYPES = ("text/html", "application/xhtml+xml")
_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_HEAD_LENGTH = 2048


def looks_like_html(head: str, *, strict: bool = False) -> bool:
    """Judge by the start of a text. Unless `strict`, a fragment without `<html>` will do."""
    if "\0" in head or head.startswith(("{", "[", "%PDF")):
        return False
    if _ROOT.search(head):
        return not strict or head.startswith("<")
    if strict or head.startswith("<?xml"):
        return False
    return head.startswith("<!--") or bool(_TAG.search(head))


def _recognise(head: DocumentHead) -> bool:
    if head.media_type == "text/html":  # which servers also call their XML and JSON
        return not _OTHER_DATA.match(head.data) or looks_like_html(head.text)
    text = head.text[:_HEAD_LENGTH]
    if not head.media_type:
        return looks_like_html(text)
    if head.media_type != "application/octet-stream":
        return looks_like_html(text, strict=True)
    if head.name.endswith(_SUFFIXES):
        return "<" in text and "\0" not in text
    # Scripts and notes quote HTML too, so a file with another name must begin as markup.
    return text.startswith("<") and looks_like_html(text)


def parse_page(document: RawDocument) -> Document:
    encoding, html = encoding_and_text(document.body, document.content_type, document.url)
    page = Document(html, document.url, encoding)
    if document.is_home:
        page.path = ""
    return page


def _read(document: RawDocument) -> Extraction:
    page, rule = parse_page(document), rule_for(document.url, document.rules)
    regions, memory = regions_of(page, document), SiteMemory.of(document.template)
    if not page.address:  # saved files with no address may be of any number of sites
        memory = SiteMemory(memory.layouts)
    evidence, covered = None, set()
    if rule and rule.record:
        candidates = [PossibleRecord(record, 1) for record in rule.records(page, regions)]
    else:
        detection = Detection(page, regions, fitted_models(), memory.layouts)
        candidates, memory = weigh_page(detection, memory)
        evidence, covered = detection.evidence, set(detection.listed_lines)
        if rule:
            complete = rule.completer(page)
            candidates = [each._replace(record=complete(each.record)) for each in candidates]
            evidence = replace(evidence, company=complete(evidence.company))
    placed = with_markers(page, [each.record for each in candidates])
    candidates = [each._replace(record=x) for each, x in zip(candidates, placed, strict=True)]
    records = [each.revised for each in candidates if each.probability >= LIKELY]
    is_listing = bool(records) and records[0].kind == "card"
    outside = [line.text for line in page.main if line.index not in covered]
    extraction = Extraction(
        title=page.title,
        text=page.text,
        links=find_links(page),
        records=tuple(records),
        next_url=rule.next_url(page) if rule and rule.next else find_next(page),
        canonical_url=page.related("canonical"),
        redirect_url=page.redirect_url,
        robots=page.robots,
        stated_total=stated_total(page, len(records), outside) if is_listing else None,
        obstacle=None if records else find_obstacle(page),
        template=memory.template(),
        opening=opening_of(page.main),
        candidates=tuple(candidates),
        evidence=evidence if page.address else None,
        is_web_page=True,
        regions=regions,
    )
    return _with_hidden_members(extraction, page, covered, outside)


def _with_hidden_members(
    found: Extraction, page: Document, listed: Collection[int], outside: list[str]
) -> Extraction:
    """Add the controls and the searches that lead to members which the page does not show."""
    cards = sum(record.kind == "card" for record in found.records)
    if not cards and any(record.kind == "profile" for record in found.records):
        return found
    controls = find_controls(page, cards, listed, found.next_url)
    if not controls.letters and cards and shows_all(cards, outside):
        controls = Controls()
    searches = find_searches(page, is_listing=bool(cards), goes_on=controls.links_on)
    obstacle = found.obstacle
    if searches.links and obstacle == "behind a search form":
        obstacle = None
    elif not (cards or obstacle or searches.links) and awaits_listing(page):
        obstacle = "needs a browser"
    barriers = {
        Barrier.SCRIPT: bool(controls),
        Barrier.LIMIT: searches.is_cut,
        Barrier.FORM: searches.is_untried and not (cards or obstacle or searches.links),
        Barrier.UNKNOWN: controls.is_only_page and cards < NEARLY_ALL * (found.stated_total or 0),
    }
    return replace(
        found,
        stated_total=None if controls and found.stated_total == cards else found.stated_total,
        obstacle=obstacle,
        barrier=next((barrier for barrier, applies in barriers.items() if applies), None),
        controls=controls,
        searches=searches.links,
    )


def regions_of(page: Document, document: RawDocument) -> Sequence[str]:
    return page_regions(page, check_region(document.region) if document.region else None)


def weigh_page(detection: Detection, memory: SiteMemory) -> tuple[list[PossibleRecord], SiteMemory]:
    """Judge a page as a site of its own, or by what is remembered of its site."""
    evidence, owner = detection.evidence, detection.context.likeliest_owner
    judgment = judge_site([evidence], detection.models, memory=memory, owner=owner)
    found = [PossibleRecord(record, judgment.revised(record)) for record in detection.candidates]
    if (
        len(found) == 1
        and judgment.own < LIKELY
        and alike(found[0].record.name, judgment.owner.name)
    ):
        # As a profile or as its own page, it is one business.
        found[0] = found[0]._replace(probability=min(found[0].probability + judgment.own, 0.999))
    sure = [each.record for each in found if each.probability >= LIKELY]
    if judgment.own >= POSSIBLE and evidence.says_something:
        found.append(PossibleRecord(judgment.company(evidence), judgment.own))
        if judgment.own >= REMEMBERED and not memory.company:
            memory = replace(memory, company=judgment.owner.name)
    if sum(bool(record.phones or record.address) for record in sure) > 2:
        memory = replace(memory, is_directory=True)
    places = [each.column.place for each in detection.chosen if each.score > 0 and sure[1:]]
    return found, memory.with_layouts(places)


READER = Reader(
    label="HTML", media_types=_MEDIA_TYPES, recognise=_recognise, read=_read, max_bytes=10 * 2**20
)
