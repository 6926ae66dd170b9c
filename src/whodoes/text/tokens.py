"""Splitting text into words."""

import re

_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """Return the case-folded runs of letters and digits."""
    return _WORD.findall(text.casefold())
