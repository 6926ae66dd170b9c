"""Business names on a page: cleaning them, and telling them from other text."""

import re
from collections.abc import Sequence

from whodoes.extract.lexicon import GIVEN_NAMES, TEXT, squeezed, words
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.labels import split_label
from whodoes.providers.legal_forms import without_trailing_forms
from whodoes.providers.names import name_words, nearly_same_name
from whodoes.text.memo import memoised

MAX_NAME = 150
_PICTOGRAM = re.compile("^[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f ]+")
_RANK = re.compile(
    r"^(?:#\d{1,3}[.:]? ?|\d{1,4} ?[.)、:] ?(?=\D)(?![a-z]{2,4}$)|\d{1,3} [–-] |[•·*►▪–.):-] )"
)
_TRAILER = re.compile(
    r"\s*(?:\(\d[\d,.]*\)|\((?:opens|link) [^)]*\)|(?:[\s:,;|–—›→-]| »|\.{4,}+)+)$", re.IGNORECASE
)
_PICTURE = re.compile(
    r"^(?:logo|image|photo|picture)(?: (?:of|for|de|von|di):? | ?: ?| - )|[ _-]+logo(?:tipo)?$",
    re.I,
)
_LOGO_FIRST = re.compile(r"(?i)^logo[ -]+(?!(?:of|for|de|von|di)\b)")
_FILE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf)$", re.IGNORECASE)
_NUMBERED = re.compile(r"(?i)(?:company|business|member|store) (?:\d+|[a-z])")
_A_WHOLE_ENTRY = re.compile(r"\d{7}|(?:,[^,]*){3}\d|\d(?:[^,]*,){3}")
MORE_PARTNERS = (
    r"(?:[A-Z][\w'’-]{1,30},? ){1,4}(?:&|and) (?:[A-Z][\w'’-]{1,30},? )?"
    r"(?:LLP|P?LLC|P\.?[AC]|Ltd|Co|Associates|Partners|Sons)\b"
)
"""A pattern for what follows the comma in "Smith, Jones & Brown LLP"."""
TITLE_DIVIDER = re.compile(
    r"\s[-–—»›>/~]+\s|\s*(?:[|•·｜]|::|:\s|(?<=[^\s.]{5})\.\s)\s*"
    rf"|, (?!(?i:inc|llc|ltd|llp)\b|{MORE_PARTNERS})"
)
DIVIDER = re.compile(r" [–—|·•»/-]+ |: |, (?!(?i:inc|llc|ltd|llp|p\.?c|s\.?a|s\.?l)\b)| \(|：")


@memoised(5_000)
def tidy(text: str) -> str:
    """Return a name without its rank, its label and what trails it."""
    if len(text) > 2 * MAX_NAME:
        return text
    label, rest = split_label(text)
    if label in ("name", "business") and rest:
        text = rest
    text = _RANK.sub("", text if text.isascii() else _PICTOGRAM.sub("", text))
    if not text[-1:].isalnum():
        text = _TRAILER.sub("", text)
    return _PICTURE.sub("", text)


def without_logo(text: str, *, pictured: bool) -> str:
    """Drop "Logo" from the start of a picture's text. In other text it is part of a name."""
    return _LOGO_FIRST.sub("", text) if pictured else text


@memoised(5_000)
def may_be_name(text: str) -> bool:
    """Whether a text could be a name at all. Its column decides whether it is one."""
    if not 2 <= len(text) <= MAX_NAME or "©" in text or _FILE.search(text) or split_label(text)[0]:
        return False
    if _A_WHOLE_ENTRY.search(text):
        return False
    if _NUMBERED.fullmatch(text):
        return True
    cues = cues_of(text)
    if (
        "generic" in cues
        or "email" in cues
        or "phone" in cues
        or text.startswith(("http", "www.", "Copyright"))
    ):
        return False
    is_sentence = "prose" in cues and (text[-1] in ".!?" or len(text) > 100)
    return "legal" in cues or not (is_sentence or {"street", "postcode"} <= cues)


@memoised(5_000)
def core(name: str) -> str:
    """Return a name's letters without its legal form, to look for in `squeezed` text."""
    return "".join(core_words(name))


def core_words(name: str) -> Sequence[str]:
    return without_trailing_forms([w for w in words(name) if w not in ("the", "and")])


_name_words = memoised(5_000)(name_words)


def alike(one: str, other: str) -> bool:
    """Whether one name is the other, or most of it."""
    return nearly_same_name(_name_words(one), _name_words(other))


def spells(text: str, letters: str) -> bool:
    """Whether a text has some letters of a `core`, which lacks the word "and" but not "land"."""
    own, bare = squeezed(text), letters.replace("and", "")
    return letters in own or (len(bare) > 2 and bare in own.replace("and", ""))


def is_spelled_in(name: str, text: str) -> bool:
    """Whether a URL or an email address contains the start of a name."""
    start = core(name)[:8]
    return len(start) > 2 and spells(text, start)


def is_personal(name: str) -> bool:
    """Whether a name is a given name and a surname, with no word of a trade."""
    first, *others = name.lower().split() or [""]
    is_shaped_so = first in GIVEN_NAMES and 0 < len(others) < 3 and "&" not in name
    return is_shaped_so and cues_of(name).isdisjoint(("legal", "trade"))


def is_a_kind(name: str) -> bool:
    """Whether a name has no word of its own, as "Freight Services" has none."""
    return all(TEXT.of_word(word) & {"trade", "generic", "directory"} for word in words(name))


def is_a_headline(name: str) -> bool:
    """Whether a text, though capitalised like a name, reads as news or advice."""
    return name.count(" ") > 1 and "headline" in TEXT(name)


def is_cut_short(name: str) -> bool:
    return name.endswith(("..", "…"))
