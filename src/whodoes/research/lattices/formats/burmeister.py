"""Burmeister's .cxt: a B, a name, two counts, the objects, the attributes, and rows of X and ."""

import re
from pathlib import Path
from typing import NamedTuple

from whodoes.errors import FileError
from whodoes.research.lattices.lattice import Context, check_size
from whodoes.text.escaping import printable

_COUNT = re.compile(r"[0-9]{1,9}")
_ROW = re.compile(r"[Xx1.0\s]+")
_BITS = str.maketrans("Xx.", "110")


class _NumberedLine(NamedTuple):
    number: int
    text: str


def read(text: str, path: Path) -> Context:
    """Programs disagree about the name and the empty lines, so only the counts are trusted."""
    numbered = enumerate(re.split(r"\r\n|\r|\n", text.rstrip("\x1a")), 1)
    lines = [_NumberedLine(number, line.strip()) for number, line in numbered if line.strip()]
    if not lines or lines[0].text.upper() != "B":
        raise FileError(f"{path} does not begin with a line that says B, as a .cxt file does.")
    readings = [
        (int(lines[at].text), int(lines[at + 1].text), lines[at + 2 :])
        for at in (1, 2)
        if at + 1 < len(lines) and all(_COUNT.fullmatch(line.text) for line in lines[at : at + 2])
    ]
    if not readings:
        raise FileError(
            f"{path} lacks the numbers of objects and of attributes. "
            "Put each on its own line, below the B and the name."
        )
    # The name may be a number, and so may the first object.
    height, width, body = min(readings, key=lambda r: abs(len(r[2]) - _length(r[0], r[1])))
    check_size(height, width, path)
    if len(body) != _length(height, width):
        raise FileError(
            f"{path} declares {height:,} objects and {width:,} attributes, which take "
            f"{_length(height, width):,} lines of names and crosses, but has {len(body):,}. "
            "Mend the two numbers, or the lines."
        )
    names = [line.text for line in body[: height + width]]
    rows = [_row(line, width, path) for line in body[height + width :]] if width else [0] * height
    return Context(tuple(names[:height]), tuple(names[height:]), tuple(rows))


def _length(height: int, width: int) -> int:
    return height + width + (height if width else 0)


def _row(line: _NumberedLine, width: int, path: Path) -> int:
    marks = "".join(line.text.split())
    if len(marks) != width or not _ROW.fullmatch(marks):
        raise FileError(
            f"{path}, line {line.number}: {line.text[:40]!r} is not a row of {width:,} marks. "
            "Write X or . for each attribute."
        )
    return int(marks.translate(_BITS)[::-1], 2)


def write(context: Context) -> str:
    width = len(context.attributes)
    names = (printable(name).strip() or "?" for name in (*context.objects, *context.attributes))
    rows = ("".join(".X"[row >> n & 1] for n in range(width)) for row in context.rows)
    return "\n".join(["B", "", str(len(context.objects)), str(width), "", *names, *rows, ""])
