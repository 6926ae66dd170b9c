"""Joining records into providers, the surest pairs first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from whodoes.providers.evidence import CERTAIN_WEIGHT, LIKELY_WEIGHT
from whodoes.providers.numbers import Number, are_two_entities
from whodoes.providers.traits import Traits


@dataclass(slots=True)
class _GroupFacts:
    """What a group's records say, as far as it can contradict another group."""

    manual: bool = False
    outlet: bool = False
    domains: set[str] = field(default_factory=set)
    own_sites: set[str] = field(default_factory=set)
    disowned: set[str] = field(default_factory=set)
    house_numbers: set[str] = field(default_factory=set)
    towns: set[str] = field(default_factory=set)
    registered: set[Number] = field(default_factory=set)
    registered_names: set[str] = field(default_factory=set)

    def add(self, other: "_GroupFacts") -> None:
        self.manual |= other.manual
        self.outlet |= other.outlet
        self.domains |= other.domains
        self.own_sites |= other.own_sites
        self.disowned |= other.disowned
        self.house_numbers |= other.house_numbers
        self.towns |= other.towns
        self.registered |= other.registered
        self.registered_names |= other.registered_names

    def conflicts(self, other: "_GroupFacts", weight: float) -> bool:
        if self.manual and other.manual:
            return True
        if self.disowned & other.own_sites or other.disowned & self.own_sites:
            return True
        if self.registered and other.registered:
            same_name = not self.registered_names.isdisjoint(other.registered_names)
            if are_two_entities(self.registered, other.registered, same_name=same_name):
                return True
        elsewhere = _differ(self.house_numbers, other.house_numbers)
        elsewhere |= _differ(self.towns, other.towns)
        if elsewhere and (self.outlet or other.outlet):
            return True
        if weight >= CERTAIN_WEIGHT or self.domains & other.domains:
            return False
        return _differ(self.domains, other.domains) or (elsewhere and weight < LIKELY_WEIGHT)


def _differ(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)


class Groups:
    """Disjoint sets of ids. A set is named by its smallest."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}
        self._facts: dict[int, _GroupFacts] = defaultdict(_GroupFacts)

    def find(self, member: int) -> int:
        root = member
        while root in self._parents:
            root = self._parents[root]
        while member != root:
            self._parents[member], member = root, self._parents[member]
        return root

    def describe(self, member: int, traits: Traits, *, outlet: bool) -> None:
        """Add a record's traits to its group. A franchise's outlet joins none at another place."""
        facts = self._facts[self.find(member)]
        facts.outlet |= outlet
        facts.domains.update(traits.domains)
        facts.own_sites.update(traits.domains if traits.is_own_site else ())
        facts.disowned.update(traits.disowned)
        if traits.numbers:
            facts.registered.update(traits.numbers)
            facts.registered_names.add("".join(traits.name))
        if traits.place and traits.place.number:
            facts.house_numbers.add(traits.place.number)
        if town := traits.territory or (traits.place and traits.place.town):
            facts.towns.add(town)

    def mark_manual(self, member: int) -> None:
        """Mark a group that a person made. It is never joined with another such group."""
        self._facts[self.find(member)].manual = True

    def join(self, one: int, other: int) -> None:
        kept, gone = sorted((self.find(one), self.find(other)))
        if kept != gone:
            self._parents[gone] = kept
            if gone in self._facts:
                self._facts[kept].add(self._facts.pop(gone))

    def link(self, pairs: Iterable[tuple[float, int, int]]) -> None:
        """Join weighed pairs. A record that fits two conflicting groups joins the likelier."""
        for weight, first, second in sorted(pairs, key=lambda pair: -pair[0]):
            one, other = self.find(first), self.find(second)
            if one != other and not self._facts[one].conflicts(self._facts[other], weight):
                self.join(one, other)
