"""JSON Lines: one record or provider on each line."""

from typing import BinaryIO

from whodoes.export.exporter import Exporter, Selection
from whodoes.text.escaping import json_line


def _write(selection: Selection, file: BinaryIO) -> int:
    for item in selection:
        file.write(json_line(item.to_json()).encode() + b"\n")
    return selection.size


JSONL = Exporter("JSON Lines", "jsonl", "application/jsonl", _write)
