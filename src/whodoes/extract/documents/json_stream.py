"""Reading JSON, JSON Lines and JSON sequences of any length, piece by piece."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from whodoes.errors import FileError

WINDOW = 4 * 2**20
"""An array or an object of more characters is given as its members."""
MAX_SPLIT_DEPTH = 8
EACH = "[]"
"""Stands in a path for any item of an array."""

JsonPath = tuple[str, ...]

OPENING = re.compile(
    r"(?:\)\]\}',?|(?:/\*\*/)?\s*[\w$.]+\s*\(|(?:(?:var|let|const) |window\.)[\w$]+ ?=)?[\s\x1e]*"
    r"""(?=\{\s*(?:["}]|\Z)|\[\s*(?:[\[\]{"]|\Z))"""
)
"""What may come before the JSON: a guard against inclusion, a callback, or an assignment."""

_BETWEEN = re.compile(r"[\s\x1e,\ufeff]*")  # joined files keep their byte order marks
_AFTER_KEY = re.compile(r"\s*:\s*")
_LOOKAHEAD = 2**16
# Numbers stay text, so that a phone or a postcode keeps its digits.
DECODER = json.JSONDecoder(
    strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None
)


class JsonStream:
    """Iterating yields values with their paths. The values of a sequence are like an array's."""

    def __init__(self, file: TextIO, name: Path) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._line, self._has_ended = "", 0, 1, False
        self._dropped = 0

    @property
    def position(self) -> int:
        return self._dropped + self._at

    def __iter__(self) -> Iterator[tuple[JsonPath, Any]]:
        self._peek()
        opening = OPENING.match(self._text, self._at)
        is_script = bool(opening and opening[0].strip().endswith(("(", "=")))
        self._at = opening.end() if opening else self._at
        while self._peek():
            yield from self._pieces(())
            if is_script:
                return

    def _pieces(self, path: JsonPath) -> Iterator[tuple[JsonPath, Any]]:
        is_whole, value = self._decode(may_split=len(path) < MAX_SPLIT_DEPTH)
        if is_whole:
            yield path, value
            return
        closing = "]" if self._text[self._at] == "[" else "}"
        self._at += 1
        while (found := self._peek()) != closing:
            if not found:
                raise self._error("it is cut short", self._at)
            yield from self._pieces((*path, EACH if closing == "]" else self._key()))
        self._at += 1

    def _key(self) -> str:
        _, key = self._decode(may_split=False)
        if not (isinstance(key, str) and (colon := _AFTER_KEY.match(self._text, self._at))):
            raise self._error("Expecting a key and ':'", self._at)
        self._at = colon.end()
        self._peek()
        return key

    def _decode(self, *, may_split: bool) -> tuple[bool, Any]:
        while True:
            try:
                value, self._at = DECODER.raw_decode(self._text, self._at)
            except RecursionError as error:
                raise FileError(f"{self._name} is nested too deeply. Flatten it.") from error
            except json.JSONDecodeError as error:
                if self._has_ended:
                    raise self._error(error.msg, error.pos) from error
                if len(self._text) - self._at < WINDOW:
                    self._fill()
                elif may_split and self._text[self._at] in "[{":
                    return False, None
                elif self._text[self._at] in '[{"':
                    cause = f"a text or a deep value has over {WINDOW:,} characters"
                    raise FileError(f"{self._name} cannot be read: {cause}.") from error
                else:
                    raise self._error(error.msg, error.pos) from error
            else:
                return True, value

    def _peek(self) -> str:
        """Move to the next value or closing bracket, and return its first character."""
        while True:
            gap = _BETWEEN.match(self._text, self._at)
            self._at = gap.end() if gap else self._at
            if self._has_ended or len(self._text) - self._at > _LOOKAHEAD:
                return self._text[self._at : self._at + 1]
            self._fill()

    def _fill(self) -> None:
        self._line += self._text.count("\n", 0, self._at)
        self._dropped += self._at
        more = self._file.read(WINDOW)
        self._text, self._at = self._text[self._at :] + more, 0
        self._has_ended = len(more) < WINDOW

    def _error(self, cause: str, at: int) -> FileError:
        line = self._line + self._text.count("\n", 0, at)
        return FileError(f"{self._name}, line {line}: not valid JSON: {cause.removesuffix(' at')}.")
