"""Classifying the places of open data sets, which have categories, a name and seldom more.

Each distinct category is judged once. A name, or a category that the data set gives only as an
alternative, counts where the main category leaves room for it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from whodoes.classify.categories import Relation, TopicWords, is_listed, is_vague
from whodoes.classify.languages import with_translations
from whodoes.classify.matcher import Classification, Example, Matcher
from whodoes.model import Concept, Match, Record
from whodoes.ontology import Ontology

Classify = Callable[[Sequence[Record], int], list[Classification]]

_STATED, _ALTERNATIVE, _NAMED, _UNSUPPORTED = 0.95, 0.7, 0.6, 0.3
"""The scores of a topic: by the main category, by another, by the name, and by another
category that nothing bears out."""
_REWORDED = 0.8
"""The most, for a category of the trade that a topic was only taken to mean."""
_RELATED = 0.05
"""From this score of its category on, a place's name is read."""
_RANKED = 5
_FEW_TOPICS = 20
_LEAST_DECISIONS = 2
"""So many decisions about a category's places, and none against, settle it."""
_MAX_CATEGORIES = 20_000
_SEPARATOR = " > "


class _Filing(NamedTuple):
    main: tuple[str, ...]
    above: tuple[str, ...]
    others: tuple[str, ...]


def is_place(record: Record) -> bool:
    return bool(record.licences and record.tags)


def is_topic(concept: Concept, ontology: Ontology) -> bool:
    """Whether a concept is a few words that stand alone."""
    is_bare = not (concept.parents or concept.descriptions or concept.definition)
    return is_bare and not ontology.children(concept.id)


def topic_words(concept: Concept) -> TopicWords:
    [english] = with_translations(Ontology(concept.label, [concept]))
    return TopicWords(english.label)


def _filing(record: Record) -> _Filing:
    paths = [path.split(_SEPARATOR) for path in record.tag_paths]
    ends = {path[-1] for path in paths}
    main = tuple(tag for tag in record.tags if tag in ends) or record.tags
    above = tuple(step for path in paths if path[-1] in main for step in path[:-1])
    return _Filing(main, above, tuple(tag for tag in record.tags if tag not in main))


class PlaceMatcher:
    """Answers for places, and passes other records on to `plain`."""

    def __init__(
        self,
        ontology: Ontology,
        name: str,
        threshold: float,
        examples: Sequence[Example],
        plain: Classify,
        load: Callable[[Ontology], Matcher],
        reword: Callable[[TopicWords], TopicWords] = lambda words: words,
    ) -> None:
        """`load` gives a matcher of the same kind for another ontology."""
        self._name, self._threshold, self._plain = name, threshold, plain
        self._load, self._is_alone = load, len(ontology) == 1
        self._topics = {
            leaf.id: (leaf, reword(topic_words(leaf)))
            for leaf in ontology.leaves
            if is_topic(leaf, ontology)
        }
        self._has_others = len(self._topics) < len(ontology.leaves)
        self._decided = _decided(examples, self._topics)
        self._answer = lru_cache(_MAX_CATEGORIES)(self._classify_categories)
        self._judge = lru_cache(_MAX_CATEGORIES)(self._judge_category)
        self._alone = cache(self._load_alone)
        self._relation = lru_cache(_MAX_CATEGORIES)(self._relate)

    def classify(self, records: Sequence[Record], top: int) -> list[Classification]:
        rest = iter(self._plain([each for each in records if not is_place(each)], top))
        return [self._classify(each, top) if is_place(each) else next(rest) for each in records]

    def _classify(self, record: Record, top: int) -> Classification:
        filing = _filing(record)
        topics = [self._topic_match(record, filing, key) for key in self._topics]
        if record.descriptions:
            return self._with_description(record, topics, top)
        ranked, matched = topics, [match for match in topics if match.score >= self._threshold]
        if self._has_others:
            answer = self._by_matcher(record, filing)
            ranked = [*ranked, *(m for m in answer.ranked if m.concept_id not in self._topics)]
            matched += [m for m in answer.matched if m.concept_id not in self._topics]
        return Classification(_best_first(ranked)[:top], _best_first(matched))

    def _with_description(self, record: Record, topics: list[Match], top: int) -> Classification:
        """A description may add to what the categories say, and takes nothing away."""
        [answer] = self._plain([record], top)
        filed = {match.concept_id: match for match in topics if match.score >= self._threshold}
        ranked, matched = (
            _best_first([*filed.values(), *(m for m in matches if m.concept_id not in filed)])
            for matches in (answer.ranked, answer.matched)
        )
        return Classification(ranked[:top], matched)

    def _classify_categories(self, categories: tuple[str, ...]) -> Classification:
        return self._plain([Record("", tags=categories)], _RANKED)[0]

    def _by_matcher(self, record: Record, filing: _Filing) -> Classification:
        """The whole record chooses among the leaves that its main categories allow."""
        stated = self._answer(filing.main)
        is_open = all(map(is_vague, filing.main))
        if not is_open and stated.ranked[0].score < _RELATED:
            return stated
        tags = filing.others if is_open else record.tags
        [whole] = self._plain([replace(record, tags=tags)], _RANKED)
        allowed = {match.concept_id for match in stated.ranked}
        agrees = whole.matched and whole.matched[0].concept_id in allowed
        return whole if is_open or agrees else stated

    def _relate(self, topic: str, category: str) -> Relation:
        if (decided := self._decided.get((topic, category))) is not None:
            return Relation.WITHIN if decided else Relation.OTHER
        return self._topics[topic][1].relation(category)

    def _load_alone(self, topic: str) -> Classify:
        """Topics do not compete, so that adding one takes no place from another."""
        if self._is_alone or len(self._topics) > _FEW_TOPICS:
            return self._plain
        leaf, _ = self._topics[topic]
        return self._load(Ontology(leaf.label, [leaf])).classify

    def _judge_category(self, topic: str, category: str) -> tuple[Relation, float]:
        """Where the thesaurus cannot tell, the matcher does."""
        if (relation := self._relation(topic, category)) is not Relation.UNKNOWN:
            return relation, _STATED * (relation is Relation.WITHIN)
        ranked = self._alone(topic)([Record("", tags=(category,))], _RANKED)[0].ranked
        score = next((min(m.score, _STATED) for m in ranked if m.concept_id == topic), 0)
        if score >= self._threshold:
            return Relation.WITHIN, score
        return Relation.AKIN if score >= _RELATED else Relation.OTHER, score

    def _topic_match(self, record: Record, filing: _Filing, topic: str) -> Match:
        leaf, words = self._topics[topic]

        def match(score: float, phrase: str) -> Match:
            evidence = {"phrase": phrase, "description": leaf.label, "runner_up": None}
            if words.said and not words.says(phrase):
                score, evidence = min(score, _REWORDED), {**evidence, "read_as": words.label}
            return Match(topic, leaf.label, score, self._name, evidence)

        def within(categories: Iterable[str]) -> str | None:
            return next(
                (x for x in categories if self._relation(topic, x) is Relation.WITHIN), None
            )

        if self._decided.get((topic, filing.main[0])) is False:
            return match(0, filing.main[0])
        if stated := within(filing.main):
            return match(_STATED, stated)
        # Overture files car washes under repairs, so the thesaurus goes first.
        if within(filing.above) and not (words.is_known and is_listed(filing.main[0])):
            return match(_STATED, filing.main[0])
        judged = {category: self._judge(topic, category) for category in filing.main}
        best = max(judged, key=lambda category: judged[category][1])
        relations, score = {relation for relation, _ in judged.values()}, judged[best][1]
        if Relation.WITHIN in relations:
            return match(score, best)
        other = within(filing.others)
        is_open = relations == {Relation.BROADER}
        if other and words.is_belied_by(record.name):
            return match(_UNSUPPORTED, other)
        if other and (is_open or Relation.AKIN in relations or words.is_in_name(record.name)):
            return match(_ALTERNATIVE, other)
        may_be = is_open or (Relation.AKIN in relations and not words.is_known)
        if may_be and words.is_in_name(record.name):
            return match(_NAMED, record.name)
        return match(max(score, _UNSUPPORTED), other) if other else match(score, best)


def _best_first(matches: Iterable[Match]) -> tuple[Match, ...]:
    return tuple(sorted(matches, key=lambda match: -match.score))


def _decided(examples: Sequence[Example], topics: Iterable[str]) -> dict[tuple[str, str], bool]:
    """Return whether people put the places of a category under a topic, where they agree."""
    votes = defaultdict(list)
    for example in (each for each in examples if is_place(each.record)):
        for topic in topics:
            if topic in example.concepts or topic in example.rejected or example.complete:
                votes[topic, _filing(example.record).main[0]].append(topic in example.concepts)
    return {
        (topic, category): said[0]
        for (topic, category), said in votes.items()
        if len(said) >= _LEAST_DECISIONS and len(set(said)) == 1 and not is_vague(category)
    }
