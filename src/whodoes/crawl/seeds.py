"""The addresses that a crawl starts from, as people type them or keep them in a file."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from whodoes.crawl.scope import MAX_URL_LENGTH
from whodoes.errors import FileError, UsageError
from whodoes.files import read_text
from whodoes.tables import Row, Sheet, find_table, read_sheets
from whodoes.urls import resolve

log = logging.getLogger(__name__)

_FILE_NAME = re.compile(r"[^/]*\.(?:csv|tsv|txt|xlsx?|ods)|(?:\.{0,2}|~)/.*", re.IGNORECASE)
_LOCAL = re.compile(r"(?:localhost|[\d.]{7,15}|\[[\da-f:.]+\])(?::\d+)?(?:[/?].*)?", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?(?::\d+)?(?:[/?#]\S*)?")
_WITH_SCHEME = re.compile(r"https?://(?:[^/\s]*@)?(?:[\w.-]+|\[\S+\])(?::\d*)?(?:[/?#].*)?", re.I)
_COLUMN = {"url": ("url", "urls", "seed", "seeds", "website", "web address", "link", "site")}


def read_seeds(sources: Iterable[str | Path]) -> list[str]:
    """Turn addresses, and files of them, into distinct URLs. These may still hold credentials."""
    seeds: list[str] = []
    for source in sources:
        if isinstance(source, Path) or _is_file(source):
            seeds += _from_file(Path(source))
        elif url := parse_address(source):
            seeds.append(url)
        else:
            shown = re.sub(r"//.*@", "//", source)[:100]
            raise UsageError(
                f"{shown!r} is not a web address. Give one like https://example.com/members, of "
                f"at most {MAX_URL_LENGTH:,} characters, or a file of them."
            )
    if not seeds:
        raise UsageError("There is nowhere to start. Give a web address, or a file of them.")
    return list(dict.fromkeys(seeds))


def parse_address(text: str) -> str | None:
    """Return the URL that a person means, who may have left out the scheme."""
    text = text.strip().strip("<>")
    if _LOCAL.fullmatch(text):
        text = f"http://{text}"
    elif _DOMAIN.fullmatch(text):
        text = f"https://{text}"
    if len(text) > MAX_URL_LENGTH or not _WITH_SCHEME.fullmatch(text):
        return None
    return resolve("http://unused/", text)


def _is_file(source: str) -> bool:
    try:
        return "://" not in source and (
            Path(source).is_file() or bool(_FILE_NAME.fullmatch(source))
        )
    except OSError:  # too long to be a name
        return False


def _from_file(path: Path) -> list[str]:
    for sheet in _sheets(path):
        if (column := _address_column(sheet)) is None:
            continue
        seeds: list[str] = []
        for row in sheet.rows:
            cell = row.cells[column]
            if not cell or row.cells[0].startswith("#"):
                continue
            if url := parse_address(cell):
                seeds.append(url)
            elif seeds or "/" in cell:  # what stands above the first address is a title
                log.warning("%s: not a web address, so left out.", sheet.place(row))
        if seeds:
            return seeds
    raise FileError(f"{path} holds no web address. Put one on each line, or in one column.")


def _sheets(path: Path) -> list[Sheet]:
    """A text file that is no table is a list, whose addresses may contain commas."""
    sheets = read_sheets(path)
    if sheets and sheets[0].name is None and not _is_table(sheets[0]):
        rows = []
        for number, line in enumerate(read_text(path).splitlines(), 1):
            words = [word.strip(',;"') for word in re.sub(r"(^|\s)#.*", "", line).split()]
            found = [word for word in words if parse_address(word)] or [" ".join(words)]
            rows += [Row(number, (word,)) for word in found]
        return [Sheet(path, None, rows)]
    return sheets


def _is_table(sheet: Sheet) -> bool:
    """Whether the separator makes columns: a header names one, or others stand beside it."""
    if sheet.width < 2 or (column := _address_column(sheet)) is None:
        return False
    if column > 0 or find_table([sheet], _COLUMN):
        return True
    beside = [row.cells[1] for row in sheet.rows if parse_address(row.cells[0])]
    return len(beside) > 1 and all(cell and "/" not in cell for cell in beside)


def _address_column(sheet: Sheet) -> int | None:
    """Take the column that is named for addresses if it has any, else the one with most."""
    counts = [
        sum(parse_address(row.cells[column]) is not None for row in sheet.rows)
        for column in range(sheet.width)
    ]
    if (table := find_table([sheet], _COLUMN)) and counts[table.columns["url"]]:
        return table.columns["url"]
    return counts.index(max(counts)) if any(counts) else None
