"""Saying what was found on a page or why nothing was, as a rules file to start from."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from whodoes.extract.html.detection import Detection
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box
from whodoes.extract.html.listing.column_features import ColumnCandidate
from whodoes.extract.html.listing.columns import stable
from whodoes.extract.html.notices import find_obstacle
from whodoes.extract.html.page import parse_page, regions_of, weigh_page
from whodoes.extract.html.pager import find_next
from whodoes.extract.html.rules import rule_for
from whodoes.extract.models import Features, Linear, fitted_models, probability
from whodoes.extract.reader import RawDocument
from whodoes.extract.site.memory import SiteMemory
from whodoes.extract.values.cues import PLACED
from whodoes.extract.values.entries import FieldLine, entries_of
from whodoes.extract.values.labels import Labels
from whodoes.extract.values.wording import is_own_words
from whodoes.model import LIKELY, Record

_SHOWN = 5


def explain_page(document: RawDocument) -> list[str]:
    """Return the lines of a TOML file: the reasons as comments, then starter rules."""
    page, rule = parse_page(document), rule_for(document.url, document.rules)
    regions = regions_of(page, document)
    if rule and rule.record:
        matched = len(page.tree.css(rule.record))
        applied = f"The rules for {rule.url} apply. Blocks that fit their record: {matched}."
        return _commented([*_summary(page, rule.records(page, regions)), "", applied])
    detection = Detection(page, regions, fitted_models())
    found = [each.revised for each in weigh_page(detection, SiteMemory())[0]]
    comments = list(_summary(page, found))
    if rule:
        comments += ["", f"The rules for {rule.url} add their custom fields."]
    elif document.rules:
        comments += ["", f"None of the rules fits {document.url}."]
    listings = detection.chosen or detection.best_of_unlikely_columns()
    return [*_commented([*comments, *_reasons(detection, listings)]), "", *_starter(page, listings)]


def _commented(lines: list[str]) -> list[str]:
    """TOML allows no control characters in a comment, and a page may have any."""
    return [f"# {''.join(filter(str.isprintable, line))}".rstrip() for line in lines]


def _summary(page: Document, found: Sequence[Record]) -> Iterator[str]:
    records = [record for record in found if record.probability >= LIKELY]
    yield f"Records: {len(records) or 'none'}."
    for record in records[:_SHOWN]:
        contacts = (
            record.address.text if record.address else None,
            *record.phones[:1],
            record.website,
        )
        yield "  " + " | ".join(filter(None, (record.name, *contacts)))
    if records[_SHOWN:]:
        yield f"  and {len(records) - _SHOWN} more"
    if doubtful := [record for record in found if record.probability < LIKELY]:
        shown = ", ".join(f"{x.name!r} ({x.probability:.0%})" for x in doubtful[:3])
        yield f"Doubtful, and left out: {len(doubtful)}, such as {shown}"
    sources = Counter(record.found_by["name"] for record in records)
    if sources:
        yield "Names from: " + ", ".join(f"{name} ({count})" for name, count in sources.items())
    elif obstacle := find_obstacle(page):
        yield f"Obstacle: {obstacle}."
    yield f"Next page: {find_next(page) or 'none'}"


def _reasons(detection: Detection, listings: list[ColumnCandidate]) -> Iterator[str]:
    models = detection.models
    yield from ("", "Each reading has a probability, from a sum of weighted features.")
    if not listings:
        yield "As a listing: no names repeat in one place of the markup."
    for each in listings:
        names = ", ".join(repr(card.name.text[:40]) for card in each.cards[:3])
        yield from _reading(
            f"a listing of {len(each.cards)} ({names})", models.listing, each.features
        )
    if detection.profiles:
        record, features = max(detection.profiles, key=lambda pair: models.profile.score(pair[1]))
        yield from _reading(f"a directory's profile ({record.name!r})", models.profile, features)
    if owner := detection.context.owner:
        title = f"a company's own page ({owner!r})"
        yield from _reading(title, models.company_page, detection.company_features)


def _reading(title: str, model: Linear, features: Features) -> Iterator[str]:
    yield f"As {title}: {probability(model.score(features)):.0%}"
    points = model.terms(features)
    for side, sign in (("for", 1), ("against", -1)):
        counted = [name for name in points if sign * points[name] >= 0.1]
        counted.sort(key=lambda name: -abs(points[name]))
        if counted:
            yield f"  {side}: " + ", ".join(f"{name} {points[name]:+.1f}" for name in counted)


def _starter(page: Document, candidates: list[ColumnCandidate]) -> Iterator[str]:
    """Yield a `[[site]]` table for the likeliest cards, to be corrected by hand."""
    url = page.address.partition("?")[0].rpartition("/")[0] + "/*" if page.address else "*"
    selectors = {"url": url, "record": ".card", "name": "h2"}
    cards = [card for candidate in candidates[:1] for card in candidate.cards if card.root]
    if cards:
        labels = Labels(page.lines)
        votes: dict[str, Counter[str]] = {"name": Counter()}
        for card in cards[:50]:
            assert card.root is not None
            votes["name"][_selector(card.name.line.box, card.root)] += 1
            for entry in entries_of(card.lines(page), labels, card.name.line):
                if entry.line.index < card.root.end and (field := _field(entry)):
                    votes.setdefault(field, Counter())[_selector(entry.line.box, card.root)] += 1
        selectors["record"] = _record_selector([card.root for card in cards if card.root])
        selectors |= {field: counts.most_common(1)[0][0] for field, counts in votes.items()}
    else:
        yield "# No block repeats, so these selectors are only examples."
    yield "[[site]]"
    for key, value in selectors.items():
        yield f"{key} = {json.dumps(value, ensure_ascii=False)}"


def _field(entry: FieldLine) -> str | None:
    if "phone" in entry.cues:
        return "fax" if entry.label == "fax" else "phone"
    if entry.cues & PLACED:
        return "address"
    if "email" in entry.cues or "web" in entry.cues:
        return "email" if "email" in entry.cues else "website"
    return "description" if "prose" in entry.cues and is_own_words(entry) else None


def _record_selector(roots: list[Box]) -> str:
    """Describe the cards by a class that they share, or else by their path."""
    shared = [name for name in roots[0].classes.split() if name in roots[-1].classes.split()]
    name = next(filter(_is_plain, shared), None)
    return f"{roots[0].tag}.{name}" if name else " > ".join(roots[0].path.split(">")[1:])


def _is_plain(name: str) -> bool:
    """Whether a class name can stand in a selector as it is."""
    return name.replace("-", "_").isidentifier()


def _selector(box: Box, root: Box) -> str:
    """Describe an element within a card."""
    if box is root:
        return "@"
    steps = []
    for step in box.lineage(4):
        if step is root:
            break
        name = stable(step.classes)
        if _is_plain(name):
            steps.append(f"{step.tag}.{name}")
            break
        steps.append(f"{step.tag}:nth-child({step.nth + 1})" if _has_twin(step) else step.tag)
    return " > ".join(reversed(steps))


def _has_twin(box: Box) -> bool:
    siblings = box.parent.node.iter() if box.parent else ()
    return sum(node.tag == box.tag for node in siblings) > 1
