"""The reader of PDF files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from whodoes.errors import FileError
from whodoes.extract.columns import SAMPLE_ROWS, plan_items, read_items, read_rows
from whodoes.extract.columns.choices import choices_in
from whodoes.extract.columns.header_rows import known_fields
from whodoes.extract.documents.pdf.cards import read_cards
from whodoes.extract.documents.pdf.forms import read_forms
from whodoes.extract.documents.pdf.tables import read_tables
from whodoes.extract.documents.pdf.text import Page, read_pages, text_of, without_margins
from whodoes.extract.html.document import Document
from whodoes.extract.reader import RawDocument, Reader
from whodoes.extract.values.regions import page_regions
from whodoes.model import Record

MIN_CARDS = 3
"""Fewer are the contacts of a letter or a brochure, and not a list."""


def _read(document: RawDocument) -> list[Record]:
    pages = read_pages(document.body, document.name)
    lines = islice((text_of(line) for page in pages for line in page.lines), 500)
    opening = Document("", document.url)
    opening.text = "\n".join(lines)
    regions = page_regions(opening, document.region)
    local = replace(document, region=next(iter(regions), None))
    records = _from_forms(pages, local) or _from_tables_or_cards(pages, local, regions)
    if not records and document.is_file:
        raise FileError(f"{document.name} has text, but neither a table nor cards of businesses.")
    distinct: dict[object, Record] = {}  # a list may be printed again in another order or language
    for record in records:
        distinct.setdefault((record.name, record.address, record.phones), record)
    return list(distinct.values())


def _from_forms(pages: list[Page], document: RawDocument) -> list[Record]:
    entries = read_forms(without_margins(pages))
    sample = entries[:SAMPLE_ROWS]
    reachable = [x for x in plan_items(sample).records(sample) if _contacts([x])]
    if len(reachable) < max(MIN_CARDS, len(sample) / 2):  # a blank form to fill in
        return []
    return [record for _, record in read_items(entries, document) if record]


def _from_tables_or_cards(
    pages: list[Page], document: RawDocument, regions: Sequence[str]
) -> list[Record]:
    tables = list(read_tables(pages))
    records = _from_tables(tables, document)
    reachable = sum(bool(each.phones or each.address or each.emails) for each in records)
    is_poor = (
        2 * reachable <= len(records) or 2 * len(records) < len(pages) or reachable < MIN_CARDS
    )
    # Cards with the phone at the right of the name look like a table with no header.
    if is_poor or not any("name" in known_fields(table[0]) for table in tables):
        cards = list(read_cards(without_margins(pages), regions))
        is_fuller = _contacts(cards) > 1.2 * _contacts(records) and len(cards) > 0.9 * reachable
        is_longer = len(cards) > max(reachable, len(records) / 4)
        if len(cards) >= MIN_CARDS and (is_longer if is_poor else is_fuller):
            records = cards
    return records


def _contacts(records: list[Record]) -> int:
    return sum(bool(each.phones) + bool(each.address) + bool(each.emails) for each in records)


def _from_tables(tables: list[list[list[str]]], document: RawDocument) -> list[Record]:
    records: list[Record] = []
    for headings, *rows in tables:
        # Another table, such as one of fees, is no fault. A column that the user named is.
        with suppress(*() if choices_in(document.content_type) else (FileError,)):
            found = read_rows(rows, document, headings if any(headings) else None)
            records += [record for _, record in found if record]
    return records


READER = Reader(
    label="PDF",
    media_types=("application/pdf", "application/x-pdf"),
    suffixes=(".pdf",),
    recognise=lambda head: head.data[:1024].lstrip(b"\xef\xbb\xbf\0\r\n\t ").startswith(b"%PDF-"),
    read=_read,
    max_bytes=100 * 2**20,
    only_as_list=True,
)
