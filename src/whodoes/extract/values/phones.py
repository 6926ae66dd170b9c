"""Finding phone numbers in text, and writing them in E.164."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import phonenumbers
from phonenumbers import NumberParseException, PhoneNumberFormat

from whodoes.extract.lexicon import LABELS, words

_CANDIDATE = re.compile(
    r"""(?=[\d(+])(?<![\w+/=#$€£])(?<!\d[.,-])(?:
        (?:\+?1[ .-]{0,3})?(?:\([2-9]\d\d\)[ .-]{0,3}|[2-9]\d\d\ ?[ ./–-]\ ?)\d{3}\ ?[ .–-]\ ?\d{4}
      | (?:1[ .-])?\(?8\d\d\)?[ .-]{1,2}(?=[\d-]{0,5}[A-Z]{3})[A-Z\d][A-Z\d-]{6,9}
      | (?:\(?\+\ ?|\()?\d(?:[ ()./‐-–-]{0,3}\d){6,30}
    )(?![\d%€])""",
    re.VERBOSE,
)
# What every candidate has, and the engine finds far sooner: seven digits, or a number in letters.
_DIALLABLE = re.compile(
    r"\d(?:(?:[ ()./‐-–-]{0,3}\d){6}|(?<=8)\d\d\)?[ .-]{1,2}[\d-]{0,5}[A-Z]{3})"
)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])[2-9]\d\d[.-]\d{4}")
PLAIN_NUMBER = re.compile(
    r"(?:\+1[ -])?(?:\(\d{2,4}\) \d{3,4}[ -]|[2-9]\d\d[.-]\d{3}[.-])\d{4}"
    r"|(?:\+\d\d? \d{1,3}|0\d{1,4})(?: \d{3,4}){2}"
)
"""The commonest ways to write a phone, which nothing else is written like."""
_SENTENCE_END = re.compile(r"(?<=[a-z]{4})[.!?] (?=[A-Z][a-z]{2})")
_LOCAL = re.compile(r"[2-9]\d\d-\d{4}")
_NOT_DIGITS = re.compile(r"\D+")
_ASCII_NOT_DIGITS = bytes(code for code in range(128) if not chr(code).isdigit())
_LAST_DIGITS = re.compile(r"(?<=[\d ().+-]{5})(?:\d[ .-]?){3,5}\d$", re.ASCII)
_NOT_A_PHONE = re.compile(
    r"""(?:\d\d?[./-]\ ?\d\d?[./-]\ ?(?:19|20)\d\d
      | (?:1[34]|19|20)\d\d[./-]\d\d?[./-]\d\d?)(?:\ .*)?
      | (?:19|20)\d\d\ ?[/–-]\ ?(?:19|20)\d\d | \d{5}-\d{3,4} | \d+\.\d+
      | [1-9]\d{0,2}(?:\.\d{3}){3,} | \d\d?\.\d\d\ ?[–-]\ ?\d\d?\.\d\d.*
      | (?:\d\d?\ ){3,}\d | \d{1,3}(?:[ .]\d00)+(?:[ .]000)+""",
    re.VERBOSE,
)


class Number(NamedTuple):
    """What may be a phone number, and where it stands in its text."""

    written: str
    start: int
    end: int
    label: str | None
    """What the words before it call it: "phone", "fax", or nothing."""

    @property
    def is_evident(self) -> bool:
        """Whether its label or its shape alone shows it to be a phone."""
        written = self.written
        is_set_so = written[0] in "+(0" or not written.isdigit()
        return bool(self.label) or (is_set_so and len(digits_of(written)) >= 8)


def digits_of(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _ASCII_NOT_DIGITS).decode()
    return _NOT_DIGITS.sub("", text)


@lru_cache(maxsize=2_000)
def find_numbers(text: str) -> tuple[Number, ...]:
    if not _DIALLABLE.search(text):
        return ()
    numbers: list[Number] = []
    for start, end in _spans(text):
        written = text[start:end]
        if written == text and not _LOCAL.fullmatch(text):
            return () if _NOT_A_PHONE.fullmatch(text) else (Number(text, start, end, None),)
        since = numbers[-1].end if numbers else 0
        before = words(_SENTENCE_END.split(text[max(since, start - 24) : start])[-1])[-3:]
        topics = LABELS.of_words(before[-1:]) or LABELS.of_words(before)
        if before[-1:] == ["f"] or re.match(r" ?(?:\(fax\)|fax$)", text[end:], re.IGNORECASE):
            topics = frozenset({"fax"})
        if "number" in topics and "phone" not in topics:
            continue
        label = "phone" if "phone" in topics else "fax" if "fax" in topics else None
        if before[-2:] in (["tel", "fax"], ["phone", "fax"]):
            label = "phone"
        if end == len(text) and text.isascii() and _LOCAL.fullmatch(written):
            label = label or "phone"  # with more after it, it is a house or a Japanese postcode
        if label or not _NOT_A_PHONE.fullmatch(written):
            numbers.append(Number(written, start, end, label))
    return tuple(numbers)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the candidates, cutting those that are too long to be one number."""
    at = 0
    while found := _CANDIDATE.search(text, at):
        start, at = found.span()
        if len(digits_of(found[0])) > 13:
            cuts = [cut.start() for cut in re.finditer(r" [/–(+-]|/| 0| (?=\d{3}[.-])", found[0])]
            whole = [cut for cut in cuts if 8 <= len(digits_of(found[0][:cut])) <= 13]
            at = start + whole[0] if whole else at
        if at - start <= 15 or len(digits_of(text[start:at])) <= 15:
            yield start, at


def e164(written: str, regions: Sequence[str]) -> str | None:
    """Return a number as dialled from abroad, read in the first country where it makes sense."""
    if not regions and "+" not in written and "＋" not in written:
        if not _NORTH_AMERICAN.fullmatch(written):
            return None
        regions = ["US"]
    # In one country, numbers that differ only in their last digits are read alike.
    if (len(regions) < 2 or written[:1] == "+") and (
        found := _LAST_DIGITS.search(written, max(len(written) - 11, 0))
    ):
        last = digits_of(found[0])
        like = _parsed(f"{written[: found.start()]}{'5' * len(last)}", tuple(regions[:1]))
        if like and like.endswith("5" * len(last)):
            return like[: -len(last)] + last
    return _parsed(written, tuple(regions))


@lru_cache(maxsize=5_000)
def _parsed(written: str, regions: Sequence[str]) -> str | None:
    possible = []
    for region in regions or ["ZZ"]:  # the code for an unknown country
        try:
            number = phonenumbers.parse(written, region)
        except NumberParseException:
            continue
        fit = phonenumbers.is_possible_number_with_reason(number)
        if fit == phonenumbers.ValidationResult.IS_POSSIBLE:
            possible.append(number)
    # The full check is slow, and needed only to choose.
    if len(possible) > 1:
        possible.sort(key=lambda number: not phonenumbers.is_valid_number(number))
    return phonenumbers.format_number(possible[0], PhoneNumberFormat.E164) if possible else None
