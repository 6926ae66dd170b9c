"""The text that is indexed for a record, and the tokenising that the index and queries share."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from Stemmer import Stemmer

from whodoes.model import ADDRESS_PARTS, FIELDS, Address, FieldSpec
from whodoes.text.chinese import CHINESE, segmenter
from whodoes.text.memo import memoised
from whodoes.text.terms import STOP_WORDS, spell_out

MAX_QUERY = 1000
"""Characters."""
MAX_WORDS = 32

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Chinese characters
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_ACCENT = re.compile("[\u0300-\u036f]")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

# What the provider's page shows goes first, since a long text is cut short for its embedding.
_INDEXED = sorted(FIELDS.values(), key=lambda spec: not spec.section)
_ABOUT = [spec for spec in _INDEXED if spec.search == "about"]
_PLACE = [spec for spec in _INDEXED if spec.search == "place"]


def record_texts(fields: Mapping[str, Any]) -> tuple[str, str, str]:
    """Return the name, the text about a record and its place, as the index holds them.

    It takes the record's stored form, which needs a third of the time of loading it first.
    """
    name = fields.get("name", "")
    about = [text for s in _ABOUT if s.name in fields for text in _texts(s, fields[s.name])]
    if fields.get("kind") == "service":
        about.insert(0, _CAMEL_CASE.sub(" ", name))
    place = [text for s in _PLACE if s.name in fields for text in _texts(s, fields[s.name])]
    # In lower case, or Italy's code would be spelt out as "information technology".
    return name, " | ".join(filter(None, about)), " | ".join(filter(None, place)).lower()


def address_text(address: Address) -> str:
    """Return an address with all its parts, in lower case as the index holds it."""
    parts = (getattr(address, part) for part in ADDRESS_PARTS)
    return " | ".join(filter(None, (address.text, *parts))).lower()


def _texts(spec: FieldSpec, stored: Any) -> Sequence[str | None]:
    if spec.kind == "address":
        text = stored.get("text", "")
        return [text, *(part for part in stored.values() if part not in text)]
    if spec.kind == "office":  # the first is at the record's own address, which may be corrected
        return [text for each in stored[1:] for text in _texts(FIELDS["address"], each["address"])]
    if spec.kind == "operation":
        calls = ((each.get("name", ""), each.get("description")) for each in stored)
        forms = (dict.fromkeys((call, _CAMEL_CASE.sub(" ", call), about)) for call, about in calls)
        return [text for distinct in forms for text in distinct]
    if spec.kind == "mapping":
        return list(stored.values())
    if not spec.many:
        return [stored]
    return list(stored) if spec.kind == "prose" else [", ".join(stored)]


def fold(text: str) -> str:
    """Return text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def split_words(text: str) -> list[str]:
    """Return all the words, folded. A run of a script without spaces counts as one."""
    return (_ASCII_WORD if text.isascii() else WORD).findall(fold(text))


def key_words(text: str) -> list[str]:
    """Return the words to look for, each once. Stop words count only if there is nothing else."""
    found = [word for run in split_words(spell_out(text[:MAX_QUERY])) for word in _segment(run)]
    content = [word for word in found if word not in STOP_WORDS]
    return list(dict.fromkeys(content or found))[:MAX_WORDS]


def has_words(text: str, words: Sequence[str]) -> bool:
    """Whether the index would find all these folded words in a text."""
    if not words:
        return True
    own = split_words(spell_out(text))
    stems = set(map(stem, own))
    return all(
        any(word in run for run in own) if is_unspaced(word) else stem(word) in stems
        for word in words
    )


@memoised(20_000)
def stem(word: str) -> str:
    """Return the Porter stem, as the text index does. Threads cannot share a stemmer."""
    return str(Stemmer("porter", 0).stemWord(word))


def is_unspaced(word: str) -> bool:
    return bool(_CHARACTER.match(word))


def spaced(text: str) -> str:
    """Return text as it is indexed.

    Each character of a script without spaces stands alone, so that a phrase finds any word of it,
    whichever segmenter cut the query and whether or not one was there to cut the text.
    """
    text = spell_out(text)
    return text if text.isascii() else _CHARACTER.sub(r" \g<0> ", fold(text))


def as_indexed(columns: Sequence[str]) -> tuple[str, ...]:
    """Return these texts as they are indexed, and one more with the words that the segmenter sees.

    Those tell a Chinese word from two that merely touch.
    """
    whole = " ".join(columns)
    if whole.isascii() and spell_out(whole) == whole:
        return *columns, ""
    runs, words = CHINESE.findall(whole), ""
    if runs and (segment := segmenter()):
        words = " ".join(word for run in runs for word in segment(run))
    return *map(spaced, columns), words


def _segment(run: str) -> list[str]:
    if not is_unspaced(run):
        return [run]
    if CHINESE.fullmatch(run) and (segment := segmenter()):
        found = segment(run)
        return [word for word in found if len(word) > 1] or [run]  # the rest is mostly particles
    return [run[at : at + 2] for at in range(max(1, len(run) - 1))]
