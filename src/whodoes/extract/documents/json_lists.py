"""JSON of any shape that holds a list of businesses: an API's reply, JSON Lines or GeoJSON.

The start of the document shows where the list is and which keys its items have. Then every object
in that place, or with those keys, is read.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from whodoes.errors import FileError, Setting
from whodoes.extract.columns import plan_items, read_rows
from whodoes.extract.columns.cells import name_and_card
from whodoes.extract.columns.choices import choices_in
from whodoes.extract.columns.headings import read_heading
from whodoes.extract.columns.plan import ColumnPlan
from whodoes.extract.documents.flat_rows import flattened
from whodoes.extract.documents.json_paging import Paging
from whodoes.extract.documents.json_shapes import ANY, children, keys_of, piece_path, transposed
from whodoes.extract.documents.json_stream import (
    EACH,
    OPENING,
    WINDOW,
    JsonPath,
    JsonStream,
)
from whodoes.extract.documents.objects import read_objects
from whodoes.extract.documents.places import osm
from whodoes.extract.documents.places.geometry import WEB_MERCATOR
from whodoes.extract.documents.places.rows import place_reader
from whodoes.extract.reader import MAX_STREAMED, DocumentHead, RawDocument, Reader, RecordStream
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.names import is_personal
from whodoes.model import Record

log = logging.getLogger(__name__)

MAX_CANDIDATES = 30
MAX_UNDECIDED = 2**16
"""How much a crawl downloads of JSON that has names, before it must show contacts."""

_SAMPLE = 40
_CONTACTS = frozenset({"phone", "email", "address", "card"})
_PLACES = frozenset({"locality", "place", "postcode", "latitude", "point"})
_MAP_MARK = re.compile(r'"type"\s*:\s*"Feature(?:Collection)?"|"osm3s"\s*:')
_NAME_KEY = re.compile(
    r'(?i)(?:nam[en]|naam|navn|nom|nazwa|title|titel|company|firm|business|store|dealer|名)[^"]{0,20}"\s*:'
)
_CONTACT_KEY = re.compile(
    r"(?i)(?:phone|\btel|mail|add?res|\baddr|street|strasse|direcci|indirizzo|website|电话|電話|地址|住所)"
    r'[^"]{0,20}"\s*:|"\+?\d[\d ()/.-]{2,8}[ )-]\d{3}[\d -]{3,8}"'
)
_OTHER_THING = re.compile(
    r"(?i)(?:sku|salary|bedrooms?|mls\w*|isbn|date_?posted|job_?title|add_?to_?cart\w*|in_?stock)"
)
_PERSON_OR_EVENT = re.compile(r"(?i)user_?name|login|first_?name|(?P<event>start_?date)")
"""Keys that a business may have too, for its contact, its account or its membership."""
_COLUMN_LISTS = ("columns", "fields", "headers", "header", "cols", "columnNames")


@dataclass
class _Candidate:
    """The objects, or the arrays of plain values, in one place."""

    count: int = 0
    sample: list[Any] = field(default_factory=list)


@dataclass(frozen=True)
class _Choice:
    path: JsonPath
    keys: frozenset[str]
    """Those that most of its objects have."""
    is_rows: bool = False
    is_map: bool = False

    def takes(self, path: JsonPath, value: Any) -> bool:
        if self.is_rows or not isinstance(value, dict):
            return self.is_rows and path == self.path and isinstance(value, list)
        if path == self.path:
            return True
        is_alike = len(self.keys) > 2 and len(self.keys & keys_of(value)) > 0.75 * len(self.keys)
        return is_alike and not transposed(value)


def read_list(document: RawDocument, *, is_expected: bool = True) -> RecordStream:
    """If a list `is_expected`, a file with none is an error."""
    candidates, envelope = _survey(document)
    if not (choices := _choose(candidates, document)):
        if document.is_file and any(True for _ in islice(_texts(document), 1)):
            found = read_rows(([text] for text in _texts(document)), document)
            return RecordStream(record for _, record in found if record)
        if document.is_file and is_expected:
            raise FileError(
                "%s holds no list of businesses. If it does, name their key with %s, as name=KEY.",
                *(document.name, Setting("field")),
            )
        return RecordStream(())
    if remark := "osm3s" in envelope and envelope.get("remark"):
        log.warning("%s may be incomplete. Overpass said: %r", document.name, str(remark)[:200])
    paging = Paging(envelope, document.url, candidates[choices[0].path].count)
    lists = (_records(document, each, envelope) for each in choices)
    return RecordStream(chain.from_iterable(lists), paging.next_url, paging.total)


def _texts(document: RawDocument) -> Iterator[str]:
    """Yield the texts of a document that is one array of them."""
    with document.open_text() as file:
        for path, value in JsonStream(file, document.name):
            values = value if isinstance(value, list) and not path else [value]
            if path not in ((), (EACH,)) or not all(isinstance(x, str | None) for x in values):
                return
            yield from map(_cell, values)


def _records(document: RawDocument, choice: _Choice, envelope: Any) -> Iterator[Record]:
    if choice.is_rows:
        rows = (list(map(_cell, row)) for row in _items(document, choice))
        found = read_rows(rows, document, _headings(envelope, 0))
        return (record for _, record in found if record)
    if choice.is_map:

        def scan(kind: str | None, ids: Collection[int]) -> Iterator[osm.Element]:
            return filter(None, map(osm.from_json, _items(document, choice)))

        return osm.read_map(scan, document)
    with document.open_text() as file:
        is_mercator = bool(WEB_MERCATOR.search(file.read(WINDOW)))
    return read_objects(_items(document, choice), document, is_mercator=is_mercator)


def _cell(value: Any) -> str:
    """Return the texts in a row's value, each on a line."""
    kept = [x for x in value if not isinstance(x, bool)] if isinstance(value, list) else value
    return "\n".join(filter(None, flattened({"": kept, "_": None}).values()))


def _headings(envelope: Any, depth: int) -> list[str] | None:
    """Return the names of the columns that stand beside a list of rows."""
    if not isinstance(envelope, dict) or depth > 3:
        return None
    for columns in map(envelope.get, _COLUMN_LISTS):
        if columns and isinstance(columns, list):
            named = (x if isinstance(x, dict) else {"name": x} for x in columns)
            return [
                _cell(x.get("name") or x.get("title") or x.get("label") or x.get("id"))
                for x in named
            ]
    return next(filter(None, (_headings(inner, depth + 1) for inner in envelope.values())), None)


def _items(document: RawDocument, choice: _Choice) -> Iterator[Any]:
    def within(path: JsonPath, value: Any) -> Iterator[Any]:
        if choice.takes(path, value):
            yield value
        else:
            for inner in children(path, value):
                yield from within(*inner)

    has_warned = False
    with document.open_text() as file:
        for path, value in JsonStream(file, document.name):
            if not choice.path or path[: len(choice.path)] != choice.path or path == choice.path:
                yield from within(piece_path(path, value), value)
            elif not has_warned:
                has_warned = True
                log.warning(
                    "%s: items of over %s characters are left out.", document.name, f"{WINDOW:,}"
                )


def _survey(document: RawDocument) -> tuple[dict[JsonPath, _Candidate], dict[str, Any]]:
    """Return the places that hold objects or rows, and what the document says beside its lists."""
    candidates: dict[JsonPath, _Candidate] = defaultdict(_Candidate)
    envelope: dict[str, Any] = {}

    def visit(path: JsonPath, value: Any) -> None:
        is_listed = path[-1:] in ((), (EACH,), (ANY,))
        is_row = isinstance(value, list) and value[1:] and isinstance(value[0], str | None)
        if isinstance(value, dict) or (is_listed and is_row):
            found = candidates[path]
            found.count += 1
            if len(found.sample) < _SAMPLE:
                found.sample.append(value)
        for inner in children(path, value):
            visit(*inner)

    with document.open_text() as file:
        stream = JsonStream(file, document.name)
        for path, value in stream:
            visit(piece_path(path, value), value)
            if len(path) == 1 and path != (EACH,):
                envelope[path[0]] = value
            elif not path and isinstance(value, dict):
                envelope = value if candidates[path].count == 1 else {}
            if stream.position > (WINDOW // 2 if document.opener else 4 * WINDOW):
                break
    return candidates, envelope


def _choose(candidates: Mapping[JsonPath, _Candidate], document: RawDocument) -> list[_Choice]:
    """Take the longest list of businesses, unless it is a detail of the items of another.

    Lists beside it that have other keys follow, if their items have phones.
    """
    ranked = sorted(candidates, key=lambda path: -candidates[path].count)
    objects = [path for path in ranked if isinstance(candidates[path].sample[0], dict)]
    outermost = sorted(objects, key=lambda path: (candidates[path].count < 2, len(path)))
    merits: dict[JsonPath, int] = {}
    for path in dict.fromkeys([*outermost[:MAX_CANDIDATES], *objects[:MAX_CANDIDATES]]):
        if not any(merit > 1 and _holds(candidates, x, path) for x, merit in merits.items()):
            merits[path] = _merit(path, candidates[path], document)
    best = max(merits, key=lambda x: (merits[x], candidates[x].count, -len(x)), default=None)
    if best is not None and merits[best]:
        choices = [_choice_of(best, candidates[best])]
        for path in (x for x in merits if merits[x] > 1 and x[:-2] == best[:-2] and len(x) > 1):
            first = candidates[path].sample[0]
            is_taken = path[-1] != EACH or any(each.takes(path, first) for each in choices)
            if not is_taken and _has_phones(candidates[path], document):
                choices.append(replace(_choice_of(path, candidates[path]), keys=frozenset()))
        return choices
    for path in [path for path in ranked if isinstance(candidates[path].sample[0], list)][:5]:
        if not path and candidates[path].count == 1:  # a list of texts, and not one row
            continue
        rows = [dict(enumerate(row)) for row in candidates[path].sample if isinstance(row, list)]
        sample = [{f"Column {n + 1}": _cell(x) for n, x in row.items()} for row in rows]
        if plan_items(sample, document.regions).fields & _CONTACTS:
            return [_Choice(path, frozenset(), is_rows=True)]
    return []


def _choice_of(path: JsonPath, candidate: _Candidate) -> _Choice:
    sample = [each for each in candidate.sample if isinstance(each, dict)]
    counts = Counter(key for item in sample for key in keys_of(item))
    keys = frozenset(key for key, n in counts.items() if n >= 0.8 * len(sample))
    return _Choice(path, keys, is_map=_is_overpass(path, sample))


def _has_phones(candidate: _Candidate, document: RawDocument) -> bool:
    """Whether these are businesses with phones, and not towns or a firm's staff."""
    rows = [flattened(each) for each in candidate.sample if isinstance(each, dict)]
    records = list(plan_items(rows, document.regions).records(rows))
    return 2 * sum(bool(x.phones) and not is_personal(x.name) for x in records) > len(rows)


def _is_overpass(path: JsonPath, sample: Sequence[dict[str, Any]]) -> bool:
    return path[-2:] == ("elements", EACH) and any(map(osm.from_json, sample))


def _holds(candidates: Mapping[JsonPath, _Candidate], outer: JsonPath, inner: JsonPath) -> bool:
    """One organisation around a list is its publisher. Several are the list."""
    return inner[: len(outer)] == outer and candidates[outer].count > 1


def _merit(path: JsonPath, candidate: _Candidate, document: RawDocument) -> int:
    """Return 2 for named things with contacts, 1 for those that will do in a file, or else 0."""
    sample: Sequence[dict[str, Any]] = [x for x in candidate.sample if isinstance(x, dict)]
    if place_reader(sample) or _is_overpass(path, sample):
        return 2
    is_alone = path[-1:] not in ((EACH,), (ANY,)) and candidate.count == 1
    if is_alone and _holds_a_table(sample[0]):
        return 0
    rows = [flattened(item, lists=_has_short_lists(item)) for item in sample]
    try:
        plan = plan_items(rows, document.regions, choices_in(document.content_type))
    except FileError:  # the user named a key that these lack
        return 0
    if "name" not in (fields := plan.fields):
        return 0
    if not is_alone and any(name_and_card(x.example)[1] for x in plan.columns if x.field == "name"):
        fields |= {"card"}
    is_placed = bool(fields & _PLACES) or any(row.has_shape for row in rows)
    if document.is_file and not is_alone:
        return 2 if fields & _CONTACTS or is_placed else int(len(fields) > 1)
    if any(_OTHER_THING.fullmatch(key) for key in rows[0]) or _are_people_or_events(rows, plan):
        return 0
    is_reachable = bool(fields & {"phone", "card"}) or (
        "address" in fields and (is_placed or not is_alone)
    )
    return 2 * (is_reachable or (not is_alone and "website" in fields and is_placed))


def _are_people_or_events(rows: Sequence[Mapping[str, str]], plan: ColumnPlan) -> bool:
    """Go by the keys, unless the items have phones and are plainly named as businesses."""
    if not (keys := list(filter(None, map(_PERSON_OR_EVENT.fullmatch, rows[0])))):
        return False
    heading = next((plan.columns[at].heading for at in plan.positions.get("name", ())), None)
    if not heading or "." in heading or "phone" not in plan.fields:  # "company.name" is an employer
        return True
    # An event is often named after a trade.
    signs = {"legal"} if any(key["event"] for key in keys) else {"legal", "trade"}
    named = sum(bool(signs & cues_of(row.get(heading, ""))) for row in rows)
    return "business" not in read_heading(heading).topics and 2 * named <= len(rows)


def _holds_a_table(item: Mapping[str, Any]) -> bool:
    """Whether an object has columns or rows of values, which are not those of one business."""
    firsts = (x[0] for x in item.values() if isinstance(x, list) and x[1:])
    return bool(transposed(item)) or any(isinstance(x, list) and x[1:] for x in firsts)


def _has_short_lists(item: Mapping[str, Any]) -> bool:
    """Whether an item's lists are its own addresses and phones, and not a group's businesses."""
    lists = (x for x in item.values() if x and isinstance(x, list) and isinstance(x[0], dict))
    texts = ("".join(f'"{key}":' for key in keys_of(each[0])) for each in lists)
    return not any(_NAME_KEY.search(text) and _CONTACT_KEY.search(text) for text in texts)


def _is_map(head: DocumentHead) -> bool:
    return bool(OPENING.match(head.text) and _MAP_MARK.search(head.text, 0, 300))


def _is_list(head: DocumentHead) -> bool | None:
    if not OPENING.match(head.text):  # a file that should be JSON is told where it is not
        return head.name.endswith(".json") and not (head.is_download or head.text.startswith("<"))
    if not head.is_download:
        return head.text[0] in "[{)\x1e" or "json" in head.media_type + head.name
    text = head.text.replace("\\", "")
    has_names = _NAME_KEY.search(text) or re.search(r'\[\s*\[\s*"', text)
    if has_names and _CONTACT_KEY.search(text):
        return True
    return None if has_names and len(head.data) < MAX_UNDECIDED else False


GEOJSON = Reader(
    label="GeoJSON",
    media_types=("application/geo+json", "application/geo+json-seq", "application/vnd.geo+json"),
    suffixes=(".geojson", ".geojsonl", ".geojsons", ".geojsonseq"),
    recognise=_is_map,
    read=read_list,
    max_bytes=MAX_STREAMED,
    streams=True,
)
JSON = Reader(
    label="JSON",
    # Not application/json, which OpenAPI and JSON-LD have too.
    media_types=("application/jsonl", "application/x-ndjson", "application/json-seq"),
    suffixes=(".jsonl", ".ndjson"),
    recognise=_is_list,
    read=read_list,
    max_bytes=MAX_STREAMED,
    streams=True,
)
