"""Phone numbers: runs of digits and their labels are found here, and libphonenumber judges them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import phonenumbers
from phonenumbers import NumberParseException, PhoneNumber, PhoneNumberMatcher

from whodoes.extract.lexicon import LABELS, words
from whodoes.text.memo import memoised

TELEPHONE = r"t[eé]l(?:[eé]?(?:f|ph|p)(?:[oó]+n\w{0,6}|ax)?)?"
"""A pattern for the word and its short forms. It does not match towns such as Telford."""

_NORTH_AMERICAN = re.compile(
    r"(?:\+?1[ .-]{0,3})?(?:\([2-9]\d\d\)[ .–-]{0,3}|[2-9]\d\d ?[./–-] ?)\d{3} ?[ .–-] ?\d{4}"
)
_CANDIDATE = re.compile(
    rf"""(?=[\d(+])(?<![A-Za-z\d_+/=#$€£])(?<!\d[.,:-])(?<![A-Z]{{2}}-)(?:
        (?-x:{_NORTH_AMERICAN.pattern})(?:/\d{{1,4}}\b(?![ .-]\d))*
      | (?:1[ .-])?\(?8\d\d\)?[ .-]{{1,2}}(?=[\d-]{{0,5}}[A-Z]{{3}})[A-Z\d][A-Z\d-]{{6,9}}
      | (?!(?!00)\d{{4,6}}\ (?:\(\d\d|[2-9]\d\d[.-]\d{{3}}[.-]) | [1-9]\d{{4}}\ 0\d+[ /-]+\d{{3}})
        (?:\(?\+\ ?|\()?\d(?:[ ()./‐-–-]{{0,3}}\d){{5,40}}+  # but not from a postcode on
    )(?![\d%€A-DG-SU-WYZ]|-[A-Z])""",
    re.VERBOSE,
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b")
# Opening times and the like, which would pass for the last digits of the phone before them.
_REMARK = re.compile(
    r"""(?<=[ (])(?: 24\ ?[/x]\ ?7\b
      | 24(?=[ -]?(?i:h|hrs?|hours?|horas|heures|stunden|std|uur)\b(?!:))
      | \d(?=\ (?:lines|days)\b)
      | \d\d?(?:[.:]\d\d)?(?=(?:\ ?[–-]\ ?\d\d?(?:[.:]\d\d)?)?[ap]m\b|\ [ap]m\ ?[–-])
      | \d\d?(?=:[0-5]\d\b) )""",
    re.VERBOSE,
)
_UNCLOSED = re.compile(r" ?\([^)]*$")
_PREFIX = re.compile(r"^\(?(?:\+|00) ?\d\d|\(0\)")
_NEXT_NUMBER = re.compile(r" [/–(+-]|/| 0| (?=\d{3}[.-])|(?<=\d{8}) (?=\d{8})")
_OTHER_ENDINGS = re.compile(r"(?: ?/ ?\d{1,4})+$")
_ALSO_A_FAX = re.compile(rf"(?:{TELEPHONE}|tlf|fon|phone) (?:(?:and|und|et|y|en) )?(?:tele)?fax$")
_SENTENCE_END = re.compile(r"(?<=[a-z]{4})[.!?] (?=[A-Z][a-z]{2})")
_LOCAL = re.compile(r"[2-9]\d\d-\d{4}")
_DATE = re.compile(
    r"(?:[0-3]?\d[./-] ?[0-3]?\d[./-] ?(?:19|20)\d\d"
    r"|(?:1[34]|19|20)\d\d[./-]\d\d?[./-]\d\d?)(?: .*)?"
)
# Years, postcodes, amounts, times, page numbers and IP addresses.
_OTHER_FIGURE = re.compile(
    r"""(?:19|20)\d\d\ ?[/–-]\ ?(?:19|20)\d\d | [1-9]\d{4}-\d{3,4} | \d{5}-\d{4} | \d+\.\d+
      | [1-9]\d{0,2}(?:\.\d{1,3}){3} | [1-9]\d{0,2}(?:\.\d{3}){4,}
      | \d\d?\.\d\d\ ?[–-]\ ?\d\d?\.\d\d.* | \d\d\.?\d{3}\.?\d{3}/\d{4}-\d\d
      | (?:\d\d?\ ){3,}\d | \d{1,3}(?:[ .]\d00)+(?:[ .]000)+""",
    re.VERBOSE,
)
_ASCII = str.maketrans("＋（）－−ー．／\u3000", "+()---./ ")


class Number(NamedTuple):
    """What may be a phone number, and where it stands in its text."""

    written: str
    """With ASCII digits and punctuation."""
    start: int
    end: int
    label: str | None
    """What the words before it call it: "phone", "fax", or nothing."""

    @property
    def is_evident(self) -> bool:
        """Whether its label or its shape suggests a phone, whatever the country."""
        written = self.written
        is_set_so = written[0] in "+(0" or not written.isdigit()
        return bool(self.label) or (is_set_so and len(digits_of(written)) >= 8)


def ascii_digits(text: str) -> str:
    """Return a text of the same length, with the digits of any script as 0 to 9."""
    if text.isascii():
        return text
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text.translate(_ASCII))


def digits_of(text: str) -> str:
    return ascii_digits("".join(filter(str.isdecimal, text)))


@memoised(2_000)
def find_numbers(text: str) -> tuple[Number, ...]:
    """Return the runs of digits that are not labelled, or shaped, as something else."""
    text = ascii_digits(text)
    if not _CANDIDATE.search(text):
        return ()
    for other in (_IBAN, _REMARK):
        text = other.sub(lambda found: "_" * len(found[0]), text)
    numbers: list[Number] = []
    since, label = 0, None
    for start, end in _spans(text):
        written, before = text[start:end], text[max(since, start - 32) : start]
        if not since or before.strip(" /,;–-"):  # else the label before goes for this one too
            label = _label(before, text[end:])
        if end == len(text) and text.isascii() and _LOCAL.fullmatch(written):
            label = label or "phone"  # with more after it, it is a house or a Japanese postcode
        is_other = _DATE.fullmatch(written) or (not label and _OTHER_FIGURE.fullmatch(written))
        if label != "number" and not is_other:
            numbers.append(Number(written, start, end, label))
        since = end
    return tuple(numbers)


def _label(before: str, after: str) -> str | None:
    tokens = words(_SENTENCE_END.split(before)[-1])[-4:]
    if "fax" in before.lower() and _ALSO_A_FAX.search(" ".join(tokens)):
        return "phone"
    if tokens[-1:] == ["f"] or re.match(r" ?(?:\(f(?:ax)?\)|fax$)", after, re.IGNORECASE):
        return "fax"
    if tokens in (["t"], ["p"], ["m"]):
        return "phone"
    for start in reversed(range(len(tokens))):  # the nearest word counts
        topics = LABELS.of_words(tokens[start:])
        if label := next((x for x in ("fax", "phone", "number") if x in topics), None):
            return label if start or len(tokens) < 4 or before.rstrip()[-1] == ":" else None
    return None


def _length(written: str) -> int:
    """Count the digits, roughly without those of the country."""
    return len(digits_of(_PREFIX.sub("", written)))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the candidates, cutting those that are too long to be one number."""
    at = 0
    while found := _CANDIDATE.search(text, at):
        start, at = found.span()
        if (bracket := _UNCLOSED.search(found[0])) and _may_be_whole(found[0][: bracket.start()]):
            at = start + bracket.start()
        if _length(run := _OTHER_ENDINGS.sub("", text[start:at])) > 13:
            cuts = (cut.start() for cut in _NEXT_NUMBER.finditer(run))
            at = next((start + cut for cut in cuts if _may_be_whole(run[:cut])), at)
        if _length(run[: at - start]) <= 14:
            yield start, at


def _may_be_whole(written: str) -> bool:
    return 8 <= _length(written) <= 13 or _LOCAL.fullmatch(written) is not None


def phones_of(written: str, regions: Sequence[str], *, is_labelled: bool) -> list[str]:
    """Return the phones that a run of digits stands for: two, for "2345 6789/90".

    One that is not valid counts only under a label, or if its country is unknown. With a country
    code, it must at least be of a possible length.
    """
    first, endings = written, []
    if (found := _OTHER_ENDINGS.search(written)) and _length(written[: found.start()]) >= 8:
        first, endings = written[: found.start()], re.findall(r"\d+", found[0])
    phone = _valid(first, tuple(regions))
    if phone is None and len(set(digits_of(first))) == 1:  # a filler such as 999-999-9999
        return []
    if phone is None and (is_labelled or _looks_dialled(first, regions)):
        is_whole = first[0] in "+0" or _length(first) > 8  # else it lacks its area code
        as_written = None if first.startswith(("+", "00")) else first
        phone = (is_whole and e164(first, regions)) or as_written
    return [phone, *(phone[: -len(end)] + end for end in endings)] if phone else []


def _looks_dialled(written: str, regions: Sequence[str]) -> bool:
    if written[0] == "+":  # ranges are opened faster than the library learns of them
        return written[1] != "1" and e164(written, ()) is not None
    return not regions and bool(re.match(r"(?:\(|0\d)\d*\D", written)) and _length(written) > 8


@lru_cache(maxsize=5_000)
def _valid(written: str, regions: tuple[str, ...]) -> str | None:
    """Return the whole text in E.164, as read in the first country where it is a valid number."""
    if re.search("[A-Z]{3}", written):
        written = phonenumbers.convert_alpha_characters_in_number(written)
    guesses = [(written, region) for region in regions or ["ZZ"]]  # ZZ is no country
    if _NORTH_AMERICAN.fullmatch(written) or (not regions and re.fullmatch(r"1\d{10}", written)):
        guesses.append((written, "US"))
    if abroad := re.match(r"00(?=[1-9])|\((?=[1-9]\d\d?\) .{10})", written):
        guesses.append((f"+{written[abroad.end() :].replace(') ', ' ', 1)}", "ZZ"))
    for text, region in guesses:
        # The matcher takes a slash or a dash with spaces for the end of a number.
        text = re.sub(r"[ ()./‐-–-]+", " ", text.replace("(0)", "")).strip()
        for match in PhoneNumberMatcher(text, region, max_tries=1):
            if match.raw_string == text:
                return _formatted(match.number)
    return None


def e164(written: str, regions: Sequence[str]) -> str | None:
    """Return a number as dialled from abroad, if it is valid or at least of a possible length."""
    written = ascii_digits(written)
    if valid := _valid(written, tuple(regions)):
        return valid
    for region in regions or ["US" if _NORTH_AMERICAN.fullmatch(written) else "ZZ"]:
        try:
            number = phonenumbers.parse(written, region)
        except NumberParseException:
            continue
        fit = phonenumbers.is_possible_number_with_reason(number)
        if fit == phonenumbers.ValidationResult.IS_POSSIBLE:
            phone = _formatted(number)
            return None if phone.startswith(("+10", "+11")) else phone  # no area code starts so
    return None


def _formatted(number: PhoneNumber) -> str:
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
