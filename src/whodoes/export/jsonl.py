"""JSON Lines: one record or provider on each line."""

from typing import BinaryIO

from whodoes.export.selection import Selection
from whodoes.text.escaping import json_line


def write_jsonl(selection: Selection, file: BinaryIO) -> int:
    for item in selection:
        file.write(json_line(item.to_json()).encode() + b"\n")
    return selection.size
