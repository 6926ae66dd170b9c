"""JSON Lines: one record on each line."""

from collections.abc import Iterable
from typing import BinaryIO

from whodoes.catalog import Entry
from whodoes.text.escaping import json_line


def write_jsonl(entries: Iterable[Entry], file: BinaryIO) -> None:
    for entry in entries:
        file.write(json_line(entry.to_json()).encode() + b"\n")
