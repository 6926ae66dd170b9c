"""The addresses that a crawl starts from, as people type them or keep them in a file."""

import re
from collections.abc import Iterable
from pathlib import Path

from whodoes.crawl.scope import MAX_URL_LENGTH
from whodoes.crawl.seeds.addresses import parse_address
from whodoes.crawl.seeds.files import read_seed_file
from whodoes.errors import UsageError

__all__ = ["parse_address", "read_seeds"]

_FILE_NAME = re.compile(
    r"(?:[^./]*/.*|[^/]*)\.(?:csv|tsv|txt|xls[xm]?|ods)|(?:\.{0,2}|~)/.*", re.IGNORECASE
)


def read_seeds(sources: Iterable[str | Path]) -> list[str]:
    """Turn addresses, and files of them, into distinct URLs. These may still hold credentials."""
    seeds: list[str] = []
    for source in sources:
        if isinstance(source, Path) or _is_file(source):
            seeds += read_seed_file(Path(source))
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


def _is_file(source: str) -> bool:
    try:
        return "://" not in source and (
            Path(source).is_file() or bool(_FILE_NAME.fullmatch(source))
        )
    except OSError:  # too long to be a name
        return False
