"""The addresses that a crawl starts from, as people type them or keep them in a file."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from whodoes.crawl.scope import MAX_URL_LENGTH
from whodoes.errors import FileError, UsageError
from whodoes.files import decode, read_bytes
from whodoes.tables import Row, Sheet, find_table, is_workbook, read_sheets
from whodoes.urls import resolve

log = logging.getLogger(__name__)

_FILE_NAME = re.compile(r"[^/]*\.(?:csv|tsv|txt|xlsx?|ods)|(?:\.{0,2}|~)/.*", re.IGNORECASE)
_LOCAL = re.compile(r"(?:localhost|[\d.]{7,15}|\[[\da-f:.]+\])(?::\d+)?(?:[/?].*)?", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?(?::\d+)?(?:[/?#]\S*)?")
_WITH_SCHEME = re.compile(r"https?://(?:[^/\s]*@)?(?:[\w.-]+|\[\S+\])(?::\d*)?(?:[/?#].*)?", re.I)
# A comma or semicolon belongs to an address only inside its query, and before more of it.
_ADDRESS_ALONE = re.compile(r'[^\s,;|?"]+(?:\?\S*[^\s,;|])?(?:\s+#.*)?')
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
            if url := parse_address(re.sub(r"\s+#.*", "", cell)):
                seeds.append(url)
            elif seeds or "/" in cell:  # what stands above the first address is a title
                log.warning("%s: not a web address, so left out.", sheet.place(row))
        if seeds:
            return seeds
    raise FileError(f"{path} holds no web address. Put one on each line, or in one column.")


def _sheets(path: Path) -> list[Sheet]:
    """A plain list is one column, whatever commas and semicolons its addresses contain."""
    content = read_bytes(path)
    if not is_workbook(content):
        lines = enumerate(map(str.strip, decode(content, path).splitlines()), 1)
        rows = [Row(number, (line,)) for number, line in lines if line and line[0] != "#"]
        if all(_ADDRESS_ALONE.fullmatch(row.cells[0]) for row in rows):
            return [Sheet(path, None, rows)]
    return read_sheets(path)


def _address_column(sheet: Sheet) -> int | None:
    """Take the column that is named for addresses if it has any, else the one with most."""
    counts = [
        sum(parse_address(row.cells[column].split(" #")[0]) is not None for row in sheet.rows)
        for column in range(sheet.width)
    ]
    if (table := find_table([sheet], _COLUMN)) and counts[table.columns["url"]]:
        return table.columns["url"]
    return counts.index(max(counts)) if any(counts) else None
