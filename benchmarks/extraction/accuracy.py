"""How well records and next links are found on saved real pages, and how steadily.

WHODOES_TEST_DATA holds pages/SET/NAME.html.gz, with what each page shows in NAME.json.
The bundled weights were fitted to these pages, so the names score higher than on a new site.
"""

import gzip
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from benchmarks.common import data_folder, parser
from whodoes.extract import Extraction, extract
from whodoes.extract.html.detection import Detection
from whodoes.extract.html.document import Document
from whodoes.extract.lexicon import squeezed, words
from whodoes.extract.models import fitted_models
from whodoes.model import Record


@dataclass(frozen=True)
class Sample:
    label: str
    url: str
    html: str
    truth: dict[str, Any]


def samples(folder: Path) -> Iterator[Sample]:
    for path in sorted(folder.glob("*.json")):
        truth = json.loads(path.read_text("utf-8"))
        _, html = html_to_unicode(None, gzip.decompress(path.with_suffix(".html.gz").read_bytes()))
        url = truth.get("url") or f"https://www.{truth.get('site') or 'site.example'}/"
        yield Sample(path.stem, url, html, truth)


def read(html: str, url: str) -> Extraction:
    return extract(html.encode(), url, content_type="text/html; charset=utf-8")


def is_among(name: str, others: list[str]) -> bool:
    """Whether a name is one of some others, or 70% of it."""
    pairs = (sorted((squeezed(name), squeezed(other)), key=len) for other in others)
    return any(short in long and len(short) >= 0.7 * len(long) > 0 for short, long in pairs)


def spellings(wanted: dict[str, Any], field: str, plural: str) -> list[str]:
    return [value for value in (wanted.get(field), *wanted.get(f"alt_{plural}", ())) if value]


def recall(wanted: str, found: str | None) -> float:
    return fmean(word in words(found or "") for word in set(words(wanted)))


def field_marks(wanted: dict[str, Any], record: Record) -> dict[str, bool]:
    marks = {}
    if wanted.get("phone"):
        tails = [squeezed(phone)[-7:] for phone in spellings(wanted, "phone", "phones")]
        marks["phone"] = any(tail in squeezed(phone) for tail in tails for phone in record.phones)
    if wanted.get("address"):
        text = record.address.text if record.address else ""
        marks["address"] = any(
            recall(address, text) >= 0.7 and len(words(text)) <= 2 * len(set(words(address))) + 6
            for address in spellings(wanted, "address", "addresses")
        )
    if wanted.get("description"):
        marks["description"] = recall(wanted["description"], record.description) >= 0.6
    return marks


def record_marks(truth: dict[str, Any], records: tuple[Record, ...]) -> dict[str, float]:
    wanted = {squeezed(record["name"]): record for record in reversed(truth["records"])}
    unpaired = {squeezed(record.name): record for record in reversed(records)}
    marks: dict[str, list[bool]] = defaultdict(list)
    paired = 0
    for key, entry in wanted.items():
        names = spellings(entry, "name", "names")
        if fitting := [k for k in (key, *unpaired) if k in unpaired and is_among(k, names)]:
            paired += 1
            for field, is_right in field_marks(entry, unpaired.pop(fitting[0])).items():
                marks[field].append(is_right)
    wrong = sum(not is_among(key, truth.get("optional_names", [])) for key in unpaired)
    f1 = 2 * paired / (len(wanted) + paired + wrong)
    return {"name F1": f1} | {field: fmean(values) for field, values in marks.items()}


def page_marks(sample: Sample) -> dict[str, float]:
    found, truth = read(sample.html, sample.url), sample.truth
    marks: dict[str, float] = {}
    if truth["kind"] == "none":
        marks["left empty"] = not found.records
    elif truth["kind"] != "pager":
        marks |= record_marks(truth, found.records)
    if truth["next"]:
        wanted = Document(sample.html, sample.url).resolve(truth["next"]) or ""
        marks["next"] = unquote(found.next_url or "") == unquote(wanted)
    elif truth["kind"] == "pager":
        marks["no next"] = found.next_url is None
    return marks


Changed = tuple[str, list[str]]
"""A page after a change, and the names that it should still give."""


def rename_classes(sample: Sample, names: list[str]) -> Changed:
    tree, letters = LexborHTMLParser(sample.html), str.maketrans("0123456789", "qwxzjkvghy")
    for node in tree.css("[class], [id]"):
        for attribute in {"class", "id"} & node.attributes.keys():
            hashes = (zlib.crc32(name.encode()) for name in node.attrs.sget(attribute).split())
            node.attrs[attribute] = " ".join(str(number).translate(letters) for number in hashes)
    return tree.html or "", names


def remove_structured_data(sample: Sample, names: list[str]) -> Changed:
    tree = LexborHTMLParser(re.sub(r"\bitem(scope|prop|type)\b", r"x\1", sample.html))
    tree.strip_tags(["script"])
    return tree.html or "", names


def remove_phones(sample: Sample, names: list[str]) -> Changed:
    return re.sub(r'(?<=[>: ])[+(]?\d[\d ().-]{8,}\d(?=\s*[<"])', "", sample.html), names


def remove_heading(sample: Sample, names: list[str]) -> Changed:
    tree = LexborHTMLParser(sample.html)
    tree.strip_tags(["title", "h1"])
    return tree.html or "", names


def keep_two_records(sample: Sample, names: list[str]) -> Changed:
    page = Document(sample.html, sample.url)
    listings = Detection(page, (), fitted_models()).chosen
    cards = [card for listing in listings if listing.score > 0 for card in listing.cards]
    kept = list(dict.fromkeys(card.name.text for card in cards))[:2]
    dropped = {at for card in cards if card.name.text not in kept for at in card.span}
    for box in reversed(page.layout.boxes):
        is_dropped = box.start < box.end and dropped.issuperset(range(box.start, box.end))
        if is_dropped or box.tag == "script":
            box.node.decompose(recursive=False)
    return page.tree.html or "", kept


CHANGES: dict[str, Callable[[Sample, list[str]], Changed]] = {
    "classes renamed": rename_classes,
    "no structured data": remove_structured_data,
    "no phones": remove_phones,
    "no heading": remove_heading,
    "two records": keep_two_records,
}


def steadiness(sample: Sample) -> dict[str, float]:
    """Return how far each change leaves the names as they were, as F1."""
    before = [record.name for record in read(sample.html, sample.url).records]
    marks = {}
    for label, change in CHANGES.items():
        html, wanted = change(sample, before)
        after = {record.name for record in read(html, sample.url).records}
        size = len(after) + len(set(wanted))
        marks[label] = 2 * len(after & set(wanted)) / size if size else 1
    return marks


def report(label: str, pages: list[dict[str, float]]) -> None:
    names = dict.fromkeys(name for marks in pages for name in marks)
    means = (f"{n} {100 * fmean(m[n] for m in pages if n in m):.1f}" for n in names)
    print(f"{label} ({len(pages)} pages): {', '.join(means)}")


def main() -> None:
    root = data_folder("pages")
    for name in ("listings", "unseen", "companies", "pagers"):
        report(name, [page_marks(sample) for sample in samples(root / name)])
    listings = [s for s in samples(root / "listings") if s.truth["kind"] in ("listing", "none")]
    report("changed listings", [steadiness(sample) for sample in listings])


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
