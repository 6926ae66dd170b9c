"""The built-in thesaurus of kinds of places, and how a category relates to a topic."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from pathlib import Path

from whodoes.text.glossary import glossary_languages, language_with_term, translate
from whodoes.text.keywords import root
from whodoes.text.terms import terms

Key = tuple[str, ...]
"""A name's words, in the singular and in one spelling."""

_SHOP = ("shop",)
_SPELLINGS = {"store": "shop", "centre": "center", "worshop": "worship"}
_SPELLINGS |= dict.fromkeys(("fix", "fixed", "fixing", "mend", "mended", "repaired"), "repair")
_VERBS = {("repair",), ("hire",), ("wash",)}
"""Words that end the name of a trade, but start a wish: "fix my car"."""
_PLURAL = re.compile(r"(?:(?<=ch)|(?<=sh)|(?<=ss)|(?<=x))es$|(?<=\w[^su])s$")
_ENDINGS = """shop office service company firm business agency provider center place outlet
    specialist professional expert studio supplier seller establishment venue room chain practice
    facility"""
_FILLERS = """local good best cheap nearby near me independent small emergency reliable find get
    buy go where somewhere someone people place my sell i need want looking top quality hour
    luxury budget affordable family private registered licensed qualified chartered certified
    general commercial residential retail trusted experienced nice great fancy posh decent fine
    popular recommended reputable friendly new big large open late nearest closest selling offer
    offering provide providing kind type sort"""
_VAGUE = """professional, business, corporate, company, office, service, shop, shopping, retail,
    organization, business to business, commercial industrial, industrial, general, local,
    services and business, business and professional, specialty, startup, online, structure"""
_OTHER_TRADE = """supply supplier equipment wholesale wholesaler manufacturer manufacturing repair
    rental school part accessory museum b2b distributor association removal insurance law"""

ENDINGS = frozenset(_ENDINGS.split())
"""Last words that leave a trade what it is."""
FILLERS = frozenset(_FILLERS.split())
OTHER_TRADE = frozenset(map(root, _OTHER_TRADE.split()))
"""Words that make another trade of one: a seller of restaurant equipment is no restaurant."""


class Relation(Enum):
    """What a category is to a topic."""

    WITHIN = auto()
    BROADER = auto()
    AKIN = auto()
    OTHER = auto()
    UNKNOWN = auto()
    """The thesaurus lacks the topic."""


@lru_cache(maxsize=10_000)
def key_of(text: str) -> Key:
    words = terms(re.sub(r"['’]s\b", "s", text))
    singular = (_PLURAL.sub("", re.sub(r"ies?$", "y", word)) for word in words)
    return tuple(_SPELLINGS.get(word, word) for word in singular)


def _shortened(key: Key) -> Iterator[Key]:
    yield key
    while len(key) > 1 and key[-1] in ENDINGS:
        yield (key := key[:-1])


class Thesaurus:
    """Kinds of places. A kind is known by the key of its first name."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.names: dict[Key, list[Key]] = {}
        self.wordings: list[str] = []
        """All names, as they are written."""
        self._kinds: dict[Key, list[Key]] = defaultdict(list)
        self.parents: dict[Key, set[Key]] = defaultdict(set)
        self.is_divided: set[Key] = set()
        """The kinds that have narrower ones."""
        parts = [line.partition(":")[::2] for line in lines if line.strip() and line[0] != "#"]
        for names, _ in parts:
            self._add(list(map(key_of, names.split(","))))
        for names, narrower in parts:
            kind = key_of(names.partition(",")[0])
            self.wordings += filter(None, map(str.strip, f"{names},{narrower}".split(",")))
            for key in filter(None, map(key_of, narrower.split(","))):
                if not self.exactly(key):
                    self._add([key])
                for child in self.exactly(key):
                    self.parents[child].add(kind)
                self.is_divided.add(kind)

    def _add(self, names: list[Key]) -> None:
        self.names[names[0]] = names
        for name in names:
            self._kinds[name].append(names[0])

    def exactly(self, key: Key) -> list[Key]:
        """Return the kinds with this name. "Flowers and gifts shop" has two."""
        return next((self._kinds[x] for x in _shortened(key) if x in self._kinds), [])

    def by_ending(self, key: Key) -> tuple[list[Key], Key]:
        """Return the kinds that the last words of a name stand for, and the words before."""
        for start in range(1, len(key)):
            if not ENDINGS.issuperset(key[start:]) and (kinds := self.exactly(key[start:])):
                return kinds, key[:start]
        return [], key

    def with_broader(self, kinds: Iterable[Key]) -> set[Key]:
        found, waiting = set[Key](), list(kinds)
        while waiting:
            if (kind := waiting.pop()) not in found:
                found.add(kind)
                waiting += self.parents.get(kind, ())
        return found


@cache
def thesaurus() -> Thesaurus:
    text = Path(__file__).with_name("categories.txt").read_text(encoding="utf-8")
    return Thesaurus(text.splitlines())


@cache
def _vague() -> frozenset[Key]:
    return frozenset(map(key_of, _VAGUE.split(",")))


def is_vague(category: str) -> bool:
    """Whether a category names no trade, as "professional services" does not."""
    return not _vague().isdisjoint(_shortened(key_of(category)))


def is_listed(category: str) -> bool:
    return bool(thesaurus().exactly(key_of(category)))


def sides_of(label: str) -> list[str]:
    """Return the parts of a list such as "pubs, bars and clubs"."""
    return [side.strip() for side in re.split(r",|&|/|\b(?:and|or)\b", label) if key_of(side)]


class TopicWords:
    """A topic in English, as the thesaurus and its own words describe it."""

    def __init__(self, label: str, said: "TopicWords | None" = None) -> None:
        """`said` is the topic as it was given, if `label` is only the nearest trade."""
        self.label, self.said = label, said
        known, key = thesaurus(), key_of(label)
        if not known.exactly(key):
            key = tuple(word for word in key if word not in FILLERS) or key
        turned = key[1:] + key[:1] if key[:1] in _VERBS else key
        self._kinds: list[Key] = (
            known.exactly(key) or known.exactly((*key, "shop")) or known.exactly(turned)
        )
        self._within: list[Key] = []
        """The kinds that it is a part of, if the thesaurus lacks the topic itself."""
        if not self._kinds and len(sides := sides_of(label)) > 1:
            each = [x._kinds if x.is_listed else [] for x in map(TopicWords, sides)]
            self._kinds = [kind for kinds in each for kind in kinds] if all(each) else []
        self.is_listed: bool = bool(self._kinds)
        *_, own = _shortened(key)
        self._phrases = [own, *(name for kind in self._kinds for name in known.names[kind])]
        if not self._kinds:
            self._within, before = known.by_ending(key)
            # In "workout gyms", the first word adds nothing.
            is_repeated = not known.with_broader(self._within).isdisjoint(known.exactly(before))
            if known.exactly(before) and root(key[-1]) in OTHER_TRADE:  # "tattoo removal"
                self._within = []
            elif is_repeated or known.is_divided.isdisjoint(self._within):  # no sorts to tell apart
                self._kinds, self._within = self._within, []
            else:
                own, self._phrases = before, [before]
        self.is_known = bool(self._kinds)
        self._roots = set(map(root, own))
        self._broader = known.with_broader(self._kinds or self._within)
        self._parents = {parent for kind in self._kinds for parent in known.parents.get(kind, ())}
        self._parents -= {_SHOP, ("health", "care")}  # too wide to make two trades akin

    @property
    def identity(self) -> frozenset[object]:
        """What is the same for two ways to say one topic."""
        return frozenset(self._kinds or (*self._within, *self._roots))

    @property
    def wider(self) -> str | None:
        """The kind that it is a sort of, if the thesaurus has only that."""
        return " ".join(self._within[0]) if self._within else None

    @property
    def sorts(self) -> int:
        """How many kinds are directly below it."""
        return sum(not above.isdisjoint(self._kinds) for above in thesaurus().parents.values())

    def is_sort_of(self, other: "TopicWords") -> bool:
        return not self._broader.isdisjoint(other._kinds)

    def says(self, category: str) -> bool:
        """Whether a category is within the topic by the very words that were given."""
        words = self.said or self
        return words.relation(category) is Relation.WITHIN and not (self.said and words.is_known)

    def relation(self, category: str) -> Relation:
        known, key = thesaurus(), key_of(category)
        if self.said and self.says(category):
            return Relation.WITHIN
        if is_vague(category):
            return Relation.WITHIN if self._is_all_shops(key) else Relation.BROADER
        exact = known.exactly(key)
        kinds = exact or known.by_ending(key)[0]
        above = known.with_broader(kinds)
        if not above.isdisjoint(self._kinds) or self._is_all_shops(key):
            return Relation.WITHIN
        if not (self._kinds and kinds) and self._is_worded_in(key, kinds, above):
            return Relation.WITHIN
        if not self._broader.isdisjoint(exact):
            return Relation.BROADER
        if not self._parents.isdisjoint(above) or not above.isdisjoint(self._within):
            return Relation.AKIN
        is_known = self._within or self._kinds
        is_other = self._roots.issubset(map(root, key))  # its words, but of another trade
        return Relation.OTHER if is_known or is_other else Relation.UNKNOWN

    def _is_all_shops(self, key: Key) -> bool:
        return _SHOP in self._kinds and key[-1:] in (_SHOP, ("shopping",), ("retail",))

    def _is_worded_in(self, key: Key, kinds: list[Key], above: set[Key]) -> bool:
        roots = set(map(root, key))
        if not (self._roots and self._roots <= roots):
            return False
        if self._within:  # "thai cuisine" and "thai restaurant", but not "thai massage"
            is_wider = not self._broader.isdisjoint(kinds)  # for "thai takeaway"
            return key[-1] == "cuisine" or is_wider or not above.isdisjoint(self._within)
        return OTHER_TRADE.isdisjoint(roots - self._roots)

    def is_belied_by(self, name: str) -> bool:
        """Whether a business's name says another trade, and not this one."""
        known = thesaurus()
        said = (known.exactly(key) or known.by_ending(key)[0] for key in _readings(name))
        is_other = any(not self._is_related(kinds) for kinds in said if kinds)
        return self.is_known and is_other and not self.is_in_name(name)

    def _is_related(self, kinds: list[Key]) -> bool:
        is_within = not thesaurus().with_broader(kinds).isdisjoint(self._kinds)
        return is_within or not self._broader.isdisjoint(kinds)

    def is_in_name(self, name: str) -> bool:
        """Whether a business's name says the topic, in English or a language of the glossary."""
        last, _ = thesaurus().by_ending(key_of(name))
        if self.is_known and last and not self._is_related(last):
            return False  # "BAR Architects"
        return any(_has_phrase(key, phrase) for key in _readings(name) for phrase in self._phrases)


@lru_cache(maxsize=1_000)
def _readings(name: str) -> list[Key]:
    """Return a name and the English of its terms. It is too short to tell its one language."""
    languages = glossary_languages() if language_with_term(name) else ()
    terms_in_english = (text for language in languages for text in translate(name, language))
    return list(dict.fromkeys(map(key_of, (name, *terms_in_english))))


def _has_phrase(key: Key, phrase: Key) -> bool:
    size = len(phrase)
    return bool(size) and any(key[at : at + size] == phrase for at in range(len(key)))
