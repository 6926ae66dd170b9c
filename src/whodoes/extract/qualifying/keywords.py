"""Finding the few lines of a page that are worth a regular expression.

One pattern over a page's whole text would cost more than all the qualifying fields may.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_letters
from typing import Any, cast

MAX_HITS = 10_000
"""How many occurrences of one keyword are found on a page."""

_LETTERS = bytes(
    ord(char.lower()) if (char := chr(code)) in f"{ascii_letters}\n" else ord(" ")
    for code in range(256)
)

Hits = dict[int, dict[str, list[str]]]
"""By the number of a line and then by kind, the keywords that it may have."""


class Words:
    """The runs of ASCII letters in some lines, in lower case."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.text = "\n".join(lines)
        self.encoded = self.text.encode(errors="replace")
        self.plain = b" %b " % self.encoded.translate(_LETTERS).replace(b"\n", b" \n ")
        self.distinct = set(self.plain.split())


class Keywords:
    """Words of several kinds. A phrase or an accented word is known by its longest ASCII run."""

    def __init__(self, kinds: Mapping[str, Iterable[str]]) -> None:
        self._meanings: dict[bytes, list[tuple[str, str]]] = defaultdict(list)
        self._by_first_byte: dict[int, list[bytes]] = defaultdict(list)
        for kind, keywords in kinds.items():
            for keyword in keywords:
                for key in self._keys(keyword):
                    self._meanings[key].append((kind, keyword))
        self._runs = {key for key in self._meanings if key.isalpha()}
        for key in self._meanings.keys() - self._runs:
            self._by_first_byte[next((byte for byte in key if byte > 127), key[1])].append(key)

    @staticmethod
    def _keys(keyword: str) -> set[bytes]:
        run = max(keyword.encode().translate(_LETTERS).split(), key=len, default=b"")
        if len(run) > (1 if keyword.isascii() else 2):
            return {run}
        return {form.encode() for form in (keyword, keyword.upper(), keyword.capitalize())}

    def find(self, words: Words) -> Hits:
        found = [(run, words.plain, b" %b " % run) for run in self._runs & words.distinct]
        for byte, keys in self._by_first_byte.items():
            if byte in words.encoded:
                found += [(key, words.encoded, key) for key in keys if key in words.encoded]
        hits: Hits = {}
        for key, text, wanted in sorted(found):
            for line in _lines_with(text, wanted):
                for kind, keyword in self._meanings[key]:
                    hits.setdefault(line, {}).setdefault(kind, []).append(keyword)
        return hits


def _lines_with(text: bytes, wanted: bytes) -> Iterator[int]:
    line = start = 0
    for _ in range(MAX_HITS):
        if (at := text.find(wanted, start)) < 0:
            return
        line += text.count(b"\n", start, at)
        yield line
        if (start := text.find(b"\n", at)) < 0:
            return


class _LatePattern:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := getattr(re.compile(*self._arguments), name))
        return value


def late_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that is compiled when it is first used. Most pages need few of them."""
    return cast(re.Pattern[str], _LatePattern(source, flags))
