"""Splitting text into words."""

import re

_WORD = re.compile(r"[^\W_]+")
_ASCII_FOLD = bytes(ord(c.lower() if c.isalnum() else " ") for c in map(chr, range(128))) * 2


def ascii_words(text: str) -> list[str]:
    """Return what `words` does for ASCII text, several times faster than a pattern finds it."""
    return text.encode().translate(_ASCII_FOLD).decode().split()


def words(text: str) -> list[str]:
    """Return the case-folded runs of letters and digits."""
    return _WORD.findall(text.casefold())
