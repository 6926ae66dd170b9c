"""Reading a changed cell, past what a spreadsheet does to text that it takes for something else."""

import re

import phonenumbers

from whodoes.errors import UsageError
from whodoes.export.sheets import plain
from whodoes.extract.values.phones import e164
from whodoes.model import Record
from whodoes.tables.writing import unguarded

_RUINED = re.compile(r"\d[.,]\d+E\+\d+|#(?:NAME\?|VALUE!|REF!|DIV/0!|N/A)|#{3,}|Err:\d+", re.I)
_YES = frozenset(["yes", "y", "x", "1", "true", "✓", "ja", "oui", "si", "sí", "wahr", "vrai"])
_NO = frozenset(["no", "n", "0", "false", "-", "nein", "non", "falsch", "faux"])


def split_list(cell: str) -> list[str]:
    return [unguarded(part.strip()) for part in cell.split("|") if part.strip()]


def was_mangled(column: str, cell: str, stored: str, *, lossy: bool) -> bool:
    """Whether a cell is only the stored text after a spreadsheet's conversion.

    One that was changed and also ruined is refused.
    """
    if _RUINED.fullmatch(cell):
        raise UsageError(
            f"The spreadsheet turned {column} into {cell}. Type it again after an apostrophe."
        )
    if cell.isdecimal() and cell == stored.lstrip("+0"):
        return True
    if not lossy:
        return False
    # Excel saves a letter that the encoding lacks as "?", or as one that looks like it.
    pattern = "".join(
        re.escape(c) if c.isascii() else ".." if c > "\uffff" else "." for c in plain(stored)
    )
    if re.fullmatch(pattern, plain(cell)):
        return True
    is_suspect = not stored.isascii() or (column != "website" and re.search(r"\?[\w?]", cell))
    if is_suspect and cell.count("?") > stored.count("?"):
        raise UsageError(f"Letters of {column} were saved as '?'. Save as CSV UTF-8 or as xlsx.")
    return False


def read_phones(cell: str, record: Record) -> list[str]:
    """Return numbers in E.164 where the record shows the country. That restores a lost + or 0."""
    known = (*record.phones, *record.faxes)
    country = record.address and record.address.country
    regions = [*filter(None, map(_region, known)), *([country] if country else [])]
    phones = []
    for typed in split_list(re.sub("[;,\n]", "|", cell)):
        if re.fullmatch(r"-\d+", typed):
            raise UsageError(
                f"The spreadsheet made {typed} of a phone. Type it after an apostrophe."
            )
        phones.append(typed if typed in known else e164(typed, regions) or typed)
    return list(dict.fromkeys(phones))


def _region(phone: str) -> str | None:
    try:
        code = phonenumbers.parse(phone).country_code
    except phonenumbers.NumberParseException:
        return None
    return phonenumbers.region_code_for_country_code(code or 0)


def read_yes_or_no(cell: str) -> bool:
    if cell and cell.casefold() not in _YES | _NO:
        raise UsageError(f"shortlisted is {cell!r}. Write yes or no, or leave it empty.")
    return cell.casefold() in _YES
