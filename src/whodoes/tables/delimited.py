"""Reading CSV and other delimited text, with the separator found from the content."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TextIO

from whodoes.errors import FileError
from whodoes.files import as_text, decode, encoding_of
from whodoes.tables.sheets import Row, Sheet, make_sheet

_SEPARATORS = "\t;,|"
_SAMPLE_CHARACTERS = 200_000
_BLOCK = 2**20
_END = "\0end"
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\w" \r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
"""Excel's hint."""
# Many programs' "export to Excel" writes one of these, and calls it .xls.
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|head|meta|style|table)\b", re.IGNORECASE)
# A short run of NULs is only the padding of a fixed-width export.
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]|\x00[^\x00]\x00|\x00{64}")


def refuse_binary(text: str, path: Path) -> None:
    """Refuse a binary file, such as a picture, which would otherwise be read as rows."""
    start = text[:8192]
    if len(_CONTROL.findall(start)) > max(1, len(start) / 100):
        raise FileError(f"{path} is not a text file, or is damaged. Save it as UTF-8.")


def parse_delimited(text: str, path: Path) -> Sheet:
    """Split text at the separator that it uses. Text with none is one column."""
    return make_sheet(path, None, _records(io.StringIO(text, newline=""), path))


def stream_delimited(file: BinaryIO, path: Path, content_type: str | None = None) -> Iterator[Row]:
    """Yield the rows of a file that hold something, without reading it all. Their widths vary."""
    for number, written in _mended_records(file, path, content_type):
        if any(cells := tuple(cell.strip() for cell in written)):
            yield Row(number, cells)


def written_rows(file: BinaryIO, path: Path) -> Iterator[list[str]]:
    """Yield every row of a file, also the empty ones, with the spaces around its cells."""
    return (cells for _, cells in _mended_records(file, path, None))


def uses_semicolons(content: bytes) -> bool:
    """Whether a file is separated as Excel does it where the decimal sign is a comma."""
    return _separator(decode(content[:_SAMPLE_CHARACTERS])) == ";"


def _mended_records(
    file: BinaryIO, path: Path, content_type: str | None
) -> Iterator[tuple[int, list[str]]]:
    width = 0
    with as_text(file, encoding_of(file, content_type), newline="") as lines:
        for number, written in _records(lines, path):
            cells = _rejoined(written, width)
            is_filled = len(cells) > 1 and any(cell.strip() for cell in cells)
            if is_filled and not any(cell.startswith(" ") for cell in written):
                width = len(cells)
            yield number, cells


def _rejoined(cells: list[str], width: int) -> list[str]:
    """Mend a row that is too long by just the commas of its unquoted text, as in "Acme, Inc."."""
    if len(cells) <= width or len(cells) - width != sum(x[:1] == " " for x in cells[1:]):
        return cells
    joined = cells[:1]
    for cell in cells[1:]:
        if cell.startswith(" "):
            joined[-1] += f",{cell}"
        else:
            joined.append(cell)
    return joined


def _records(file: TextIO, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's cells as they are written, with the number of its first line."""
    start = (file.read(_SAMPLE_CHARACTERS) + file.readline(_BLOCK)).removeprefix("\ufeff")
    refuse_binary(start, path)
    if _MARKUP.match(start):
        raise FileError(f"{path} is HTML or XML. Open it in a spreadsheet, and save it as xlsx.")
    if declared := _DECLARED_SEPARATOR.match(start):
        start, separator = start[declared.end() :], declared[1]
    else:
        separator = _separator(start)
    # Spaces before a cell may be its indentation, but they must not hide a quotation mark.
    padded = bool(re.search(rf'(?:^|{re.escape(separator)}) +"(?!")', start, re.MULTILINE))
    taken: list[str] = []

    def lines() -> Iterator[str]:
        # An open quote swallows the rest of the file in silence, and the end mark with it.
        for line in chain(io.StringIO(start, newline=""), file, [_END]):
            taken.append(line)
            yield line

    number, width = 1, 0
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=padded):
            if taken[1:] and (taken[-1] is _END or _swallows_rows(taken, separator, width)):
                raise FileError(
                    f"{path}, line {number}: a quotation mark is never closed. Close it."
                )
            if taken[-1] is not _END:
                yield number, cells
            number, width = number + len(taken), len(cells) or width
            taken.clear()
    except csv.Error as error:
        raise FileError(
            f"{path}, line {number}: {error}. Look for a quotation mark that is never closed."
        ) from error


def _swallows_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether a record of several lines is really several, joined by a stray quotation mark."""
    mark = re.escape(separator)
    text = "".join(lines).rstrip("\r\n")
    for cell in re.finditer(rf'(?:^|(?<={mark})) *"((?:[^"]|"")*+)" *([^{mark}]?)', text):
        if cell[2] and re.search("[\r\n]", cell[1]):
            return True  # it was ended by the opening mark of a later cell
    # A mark that means inches ends it properly. Then each line has as many cells as a row.
    counts = {len(re.findall(rf"{mark}(?! )", line)) + 1 for line in lines}
    return width > 2 and counts == {width} and text.count('"') == 2


def _separator(sample: str) -> str:
    """Choose the separator that splits most rows, and most evenly."""

    def fit(separator: str) -> float:
        lines = io.StringIO(sample, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            rows = [row for row in islice(reader, 200) if "".join(row).strip()]
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        even = max(widths.values()) / len(rows)
        # "Mining, quarrying" is prose, unless all rows are typed that way.
        prose = sample.count(separator) == sample.count(separator + " ")
        if prose and separator in ",;" and even < 0.9:
            return 0
        return even + widths.total() / len(rows)

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= 0.6 else "\x1f"
