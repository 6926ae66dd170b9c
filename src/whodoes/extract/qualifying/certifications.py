"""The certifications and licences that a sentence names, and how firmly it claims them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from whodoes.extract.lexicon import TEXT, Lexicon, word_lists, words
from whodoes.extract.qualifying.keywords import late_pattern
from whodoes.text.memo import memoised

MAX_NAME = 80

_WORDS = word_lists("certifications")
CUES = Lexicon(_WORDS["cues"])
_ISO_NUMBERS = frozenset(_WORDS["iso"].split())
_FORMS = {
    form: (forms[0].strip("()"), kind == "badges")
    for kind in ("worded", "badges")
    for forms in (line.split(" | ") for line in _WORDS[kind].strip().splitlines())
    for form in forms
    if form[0] != "("
}
_LICENCE_WORDS = ("license", "licence", "lic", "cslb", "roc", "ccb", "hic", "qbcc", "rbq")
_FLORIDA_WORDS = ("cac", "cbc", "ccc", "cfc", "cgc", "cpc", "crc")
_OPEN_WORDS = ("certified", "accredited")
KEYWORDS = (*_FORMS, "iso", *_LICENCE_WORDS, *_FLORIDA_WORDS, *_OPEN_WORDS)

_ISO = late_pattern(
    r"(?<![A-Za-z])(?i:ISO)(?: ?/? ?IEC)?[ :®-]{0,3}"
    r"((?:\d{4,5}(?:-\d)?(?: ?[:/-] ?(?:19|20)\d\d(?!\d))?(?:[ ,/&+]|and|und|et|y|e){0,5})+)"
)
_ISO_PART = late_pattern(r"(\d{4,5})(?:-\d(?!\d))?(?: ?[:/-] ?((?:19|20)\d\d)(?!\d))?")
_EDITIONS_OF_9001 = ("", "1987", "1994", "2000", "2008", "2015", "2026")
"""Themes for builders' sites come with a made-up edition."""
_LICENCE = late_pattern(
    r"(?:\b(?P<board>CSLB|ROC|CCB|HIC|QBCC|RBQ)(?i: lic(?:en[cs]e|\.)?)?|\b(?i:lic(?:en[cs]e)?)\b)"
    r"(?i:[ .:#№]|no\b|number){1,6}"
    r"(?!C[ABCFGPR]C)(?P<number>(?:[A-Z]{1,6}[ #-]?)?\d[\d-]{2,12}\d[A-Z]{0,2})(?![\w/]|\.\d)"
)
_OTHER_LICENCES = late_pattern(
    r"(?i)driv|software|apache|commons|\bg?pl\b|\bmit\b|plate|font|photo|image|stock|theme|\bkey\b"
)
_ACRONYM = late_pattern(r"(?<![\w/-])([A-Z]{3,7})[ -](?:[Cc]ertified|[Aa]ccredited)\b")
_NOT_BODIES = frozenset({"ISO", "CPR", "AED", "USA", "FULLY", "GET", "ALL", "AND", "ARE", "SSL"})
_SENTENCE_END = late_pattern(
    r"(?<=[\w)]{2}[.!?])(?<!Lic\.)(?<!Reg\.)(?<!Ltd\.)(?<!Inc\.) (?=[A-Z])| [|•·] |。"
)
_A_NUMBER = late_pattern(r"(?i)\bno\b\.?(?=[ :#]*[a-z]{0,4}\d)|\bdr\.? ?(?=\d)")
_AS_A = late_pattern(r"(?i)(?:as an?|als|en tant qu)\b")
_CLAUSE_WORDS, _NAME_WORDS = 3, 5


class Claim(NamedTuple):
    name: str
    is_spoken: bool
    """Whether a sentence says so of the firm. If not, the name stands alone, as on a badge."""


class _Mention(NamedTuple):
    name: str
    written: str
    is_badge: bool
    """Whether it needs no word such as "certified"."""
    leeway: int = 1
    """How many unknown words may stand on such a badge."""


class Reading(NamedTuple):
    claims: tuple[Claim, ...]
    is_selling: bool
    """Whether the text offers audits, advice or training for what it names."""


def read_claims(text: str, keywords: Collection[str], names_it: Callable[[str], bool]) -> Reading:
    """Return what a line claims. `names_it` tells whether a text names the firm."""
    claims: list[Claim] = []
    is_selling = False
    if next(_mentions(text, keywords), None) is None:
        return Reading((), False)
    for sentence in _SENTENCE_END.split(text):
        if mentions := list(_mentions(sentence, keywords)):
            is_selling = is_selling or "selling" in CUES(sentence)
            claims += _claims(sentence, mentions, names_it)
    return Reading(tuple(claims), is_selling)


def _claims(
    sentence: str, mentions: Sequence[_Mention], names_it: Callable[[str], bool]
) -> Iterator[Claim]:
    """Where the firm is the subject, what follows the names' clause is about something else."""
    marked = _A_NUMBER.sub(" ", _marked(sentence, mentions))
    before, after = marked.partition("\0")[0], marked.rpartition("\0")[2]
    if "trading" in CUES(before) or "out_of_force" in CUES(marked) or sentence.endswith("?"):
        return
    is_spoken = _leads_to_a_claim(before, names_it)
    ending = words(after.partition(",")[0])[:_CLAUSE_WORDS] if is_spoken else words(after)
    others = words(marked.removesuffix(after)) + ending
    cues = CUES.of_words(others)
    if cues & {"not_held", "others", "selling"}:
        return
    unknown = sum(not _is_known(word) and "trade" not in TEXT.of_word(word) for word in others)
    for name, written, is_badge, leeway in mentions:
        is_worded = "claim" in cues or "claim" in CUES(written)
        if is_spoken:
            if is_worded or _is_a_title(name):
                yield Claim(name, True)
        elif (is_worded or is_badge) and unknown <= leeway * is_badge * ("is" not in cues):
            yield Claim(name, False)


def _leads_to_a_claim(opening: str, names_it: Callable[[str], bool]) -> bool:
    """Whether the start of a sentence says that the firm is, or holds, what is named next.

    A list of the ways to say so is shorter than one of the ways to name another's certificate.
    """
    tokens = words(opening)
    topics = list(map(CUES.of_word, tokens))
    unknown = sum(not _is_known(word) for word in tokens)
    is_ours = any("we" in each for each in topics) or _AS_A.match(opening)
    if is_ours and unknown <= any("claim" in each for each in topics):  # "our new certification"
        return True
    for at in (at for at, each in enumerate(topics) if "is" in each):
        subject = " ".join(tokens[max(at - _NAME_WORDS, 0) : at])
        if any("we" in each for each in topics[max(at - 1, 0) : at + 1]) or names_it(subject):
            rest = frozenset().union(*topics[at + 1 :])
            return "claim" in rest or "preposition" not in rest or all(map(_is_known, tokens[at:]))
    return unknown <= _NAME_WORDS and "preposition" not in CUES(opening) and names_it(opening)


def _is_known(word: str) -> bool:
    return word.isdigit() or bool(CUES.of_word(word))


def _marked(text: str, mentions: Iterable[_Mention]) -> str:
    for mention in mentions:
        text = text.replace(mention.written, " \0 ")
    return text


def _is_a_title(name: str) -> bool:
    """Whether a firm can simply be one: "Wir sind ein Meisterbetrieb"."""
    return "betrieb" in name


def read_certifications(item: str) -> list[str]:
    """Read one item of a list of certifications. What is not known is kept as it is written."""
    return list(_listed(" ".join(item.split())[:MAX_NAME]))


@memoised(2_000)
def _listed(item: str) -> tuple[str, ...]:
    lower = item.lower()
    mentions = list(_mentions(item, [word for word in KEYWORDS if word.lower() in lower]))
    rest = _marked(item, mentions)
    if mentions and all(map(_adds_nothing, words(rest))):
        return tuple(dict.fromkeys(mention.name for mention in mentions))
    return (item,) if any(map(str.isalpha, item)) else ()


def _adds_nothing(word: str) -> bool:
    """A short word may be "not", or a certification that is not known."""
    cues = CUES(word)
    is_linking = len(word) < 4 and not cues.isdisjoint(("linking", "preposition"))
    return word.isdigit() or len(word) < 2 or is_linking or "claim" in cues


def _mentions(text: str, keywords: Collection[str]) -> Iterator[_Mention]:
    known = [
        _Mention(_FORMS[form][0], found[0], _FORMS[form][1])
        for form in sorted((x for x in keywords if x in _FORMS), key=len, reverse=True)
        if (found := _pattern(form).search(text))
    ]
    for each in known:  # not "Cyber Essentials" within "Cyber Essentials Plus"
        if not any(each.written in x.written and each.written != x.written for x in known):
            yield each
    for found in _ISO.finditer(text) if "iso" in keywords else ():
        for number, edition in _ISO_PART.findall(found[1]):
            if number in _ISO_NUMBERS and (number != "9001" or edition in _EDITIONS_OF_9001):
                yield _Mention(f"ISO {number}", found[0], True)
    yield from _licences(text, keywords)
    if any(word in keywords for word in _OPEN_WORDS):
        for found in _ACRONYM.finditer(text):
            body = found[1]
            is_whole = len(text) < len(found[0]) + 3 or re.search(
                r"(?i)\bwe(?: are|['’]re)(?: an?| fully)? $", text[: found.start()]
            )
            if is_whole and body not in _NOT_BODIES and not any(body in x.written for x in known):
                yield _Mention(body, body, False)


def _licences(text: str, keywords: Collection[str]) -> Iterator[_Mention]:
    if any(word in keywords for word in _LICENCE_WORDS):
        for found in _LICENCE.finditer(text):
            is_real = not re.search(r"^(?:19|20)\d\d$|12345|00000", found["number"])
            if is_real and not _OTHER_LICENCES.search(
                text[max(found.start() - 30, 0) : found.end()]
            ):
                name = f"{found['board'] or 'Licence'} {found['number'].replace('#', ' ')}"
                yield _Mention(name, found[0], True, 6)
    if any(word in keywords for word in _FLORIDA_WORDS):
        for found in re.finditer(r"(?i:lic\w*[ .:#]+)?\b(C[ABCFGPR]C) ?#?(\d{6,7})\b", text):
            yield _Mention(f"Licence {found[1]}{found[2]}", found[0], True, 6)


@cache
def _pattern(form: str) -> re.Pattern[str]:
    spelt = "[ -]?".join(map(re.escape, re.split("[ -]", form))).replace("'", "['’]")
    if form[1] == " ":  # "A & B Corporation" is a name
        spelt = rf"(?<!\b\w & )(?<!\b\w&)(?<!\b[A-Z] and ){spelt}"
    return re.compile(rf"(?<![^\W_]){spelt}(?![^\W_])", 0 if form.isupper() else re.IGNORECASE)
