"""Reading CSV and other delimited text, with the separator found from the content."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from whodoes.errors import FileError
from whodoes.tables.sheets import Sheet, make_sheet

_SEPARATORS = "\t;,|"
_SAMPLE_CHARACTERS = 200_000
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
    refuse_binary(text, path)
    if _MARKUP.match(text):
        raise FileError(f"{path} is HTML or XML. Open it in a spreadsheet, and save it as xlsx.")
    if declared := re.match(
        r'"?sep=([^\w" \r\n])"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE
    ):  # Excel's hint
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text[:_SAMPLE_CHARACTERS])
    return make_sheet(path, None, _records(text, separator, path))


def _records(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    # An open quote swallows the rest of the file in silence, and this last line with it.
    lines = [*io.StringIO(text, newline=""), "\0"]
    # Spaces before a cell may be its indentation, but they must not hide a quotation mark.
    padded = re.search(rf'(?:^|{re.escape(separator)}) +"(?!")', text, re.MULTILINE)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=bool(padded))
    number = 1
    try:
        for cells in reader:
            if reader.line_num == len(lines):
                break
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise FileError(
            f"{path}, line {number}: {error}. Look for a quotation mark that is never closed."
        ) from error
    if number < len(lines):
        raise FileError(f"{path}, line {number}: a quotation mark is never closed. Close it.")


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
