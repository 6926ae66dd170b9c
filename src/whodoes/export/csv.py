"""CSV that opens correctly with a double click in Excel."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import BinaryIO

from whodoes.catalog import Entry
from whodoes.text.escaping import printable

COLUMNS = (
    *("id", "name", "concepts", "concept_ids", "score", "description"),
    *("phones", "faxes", "emails", "website"),
    *("address", "locality", "region", "postcode", "country", "area_served"),
    *("introduction", "context", "site", "url", "profile_url"),
)

# What a spreadsheet would run as a formula, or turn into a number and so change.
_NOT_TEXT = re.compile(r"[=+\-@＝＋－＠].*|0[\d.,]+|\d{12,}|\d+[eE]\d+")


def write_csv(entries: Iterable[Entry], file: BinaryIO) -> None:
    # Without the byte order mark, Excel reads the file in the machine's legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(COLUMNS)
    writer.writerows([_cell(row[name]) for name in COLUMNS] for row in map(_row, entries))


def _row(entry: Entry) -> dict[str, object]:
    return entry.to_json() | {
        "concepts": [match.label for match in entry.matches],
        "concept_ids": [match.concept_id for match in entry.matches],
        "score": round(entry.matches[0].score, 2) if entry.matches else None,
    }


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = " | ".join(value)
    if not isinstance(value, str):
        return value
    text = printable(value).strip()
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text
