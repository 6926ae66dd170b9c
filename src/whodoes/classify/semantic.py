"""The default matcher, `semantic`: the `fast` matcher's features plus a sentence encoder.

English records against an English ontology use an English encoder, and all others a multilingual
one, which is loaded only when it is first needed.
"""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property, partial

from whodoes.classify import fast
from whodoes.classify.categories import TopicWords
from whodoes.classify.comparison import comparer_for
from whodoes.classify.index import Mix
from whodoes.classify.languages import (
    ontology_language,
    phrase_language,
    reads_as_english,
    record_language,
    with_translations,
)
from whodoes.classify.matcher import (
    Classification,
    Example,
    HeldOutCheck,
    Matcher,
    MatcherSettings,
    MatcherType,
)
from whodoes.classify.places import PlaceMatcher, is_place
from whodoes.classify.record_texts import RecordTexts
from whodoes.classify.rewording import reworded
from whodoes.classify.scoring import THRESHOLD, Calibration
from whodoes.classify.similarity import Method, SimilarityMatcher, within_limit
from whodoes.errors import Command, UnavailableError
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.text.cache import shared_encoder
from whodoes.text.encoder import Encoder
from whodoes.text.glossary import knows_languages
from whodoes.text.language import ENGLISH
from whodoes.text.model_hub import ENGLISH_MODEL, MULTILINGUAL_MODEL, chosen_folder, model_folder

SEMANTIC = Method(
    "semantic",
    Mix(word_vectors=0.2, keywords=0.15),
    Calibration(margin=16, similarity=5, offset=-4.45, bare=1.8),
)
MULTILINGUAL = Method(
    "semantic",
    Mix(word_vectors=0.15, keywords=0.1, brief=True),
    Calibration(margin=18, similarity=7, offset=-5.75, bare=1.5),
)
FOREIGN_ONTOLOGY = Method(
    "semantic",
    # The common trades are in English, so much weight on shared words would favour them.
    Mix(word_vectors=0.04, keywords=0.04, brief=True),
    Calibration(margin=14, similarity=7, offset=-5.8, bare=2.1),
)

MAX_NAMED = 20
"""How many records are named, of those that a missing model affects."""

_BATCH = 100
_SCREEN_CUTOFF = 0.01
"""An English record whose `fast` score is below this share of the threshold skips the encoder."""

log = logging.getLogger(__name__)


class SemanticMatcher:
    """Gives each record to the encoder for its language, unless `screen` can rule it out.

    The matchers behind it are built lazily: a crawl needs them only at its end.
    """

    name = SEMANTIC.name

    def __init__(
        self,
        ontology: Ontology,
        settings: MatcherSettings,
        examples: Sequence[Example],
        encoder: Encoder,
    ) -> None:
        self._ontology, self._settings, self._examples = ontology, settings, examples
        self._is_english = ontology_language(with_translations(ontology)) == ENGLISH
        self.encoder = encoder
        self._fallback: FallbackMatcher | None = None
        # Another model may know words that `fast` does not, so nothing is ruled out for it.
        self.screen = None if settings.model else self._fast

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        if any(map(is_place, records)):
            return self._places.classify(records, top)
        return self._by_text(records, top)

    @cached_property
    def _places(self) -> PlaceMatcher:
        threshold = THRESHOLD if self._settings.threshold is None else self._settings.threshold
        load = partial(SemanticMatcher, settings=self._settings, examples=(), encoder=self.encoder)
        return PlaceMatcher(
            self._ontology, self.name, threshold, self._examples, self._by_text, load, self._reword
        )

    def _reword(self, words: TopicWords) -> TopicWords:
        """The limits of rewording are set for the built-in English encoder."""
        is_built_in = not self._settings.model and phrase_language(words.label) == ENGLISH
        return reworded(words, self.encoder) if is_built_in else words

    def _by_text(self, records: Sequence[Record], top: int) -> list[Classification]:
        answers: list[Classification] = []
        for start in range(0, len(records), _BATCH):
            answers += self._classify(records[start : start + _BATCH], top)
        if self._fallback:
            self._fallback.report(records)
        return answers

    def held_out_checks(self) -> list[HeldOutCheck]:
        english = {self._is_english and _is_english(each) for each in self._examples}
        used = (self._english if each else self._multilingual for each in sorted(english)[::-1])
        return [check for matcher in used for check in matcher.held_out_checks()]

    def _classify(self, records: Sequence[Record], top: int) -> list[Classification]:
        answers: dict[int, Classification] = {}
        english, foreign = {}, {}
        for at, record in enumerate(records):
            language = record_language(record)
            if self._is_english and reads_as_english(record, language):
                english[at] = (self.screen or self._english).texts_of(record, language)
            else:
                foreign[at] = self._multilingual.texts_of(record, language)

        def answer(matcher: SimilarityMatcher, texts: Mapping[int, RecordTexts]) -> None:
            answers.update(zip(texts, matcher.classify_singly([*texts.values()], top), strict=True))

        if self.screen:
            answer(self.screen, english)
            least = _SCREEN_CUTOFF * self.screen.threshold
            english = {
                at: texts
                for at, texts in english.items()
                if not answers[at].ranked or answers[at].ranked[0].score >= least
            }
        if english:
            answer(self._english, english)
        if foreign:
            answer(self._multilingual, foreign)
        return [answers[at] for at in range(len(records))]

    @cached_property
    def _fast(self) -> SimilarityMatcher:
        return fast.load(self._ontology, self._settings, self._examples)

    @cached_property
    def _english(self) -> SimilarityMatcher:
        examples = [each for each in self._examples if _is_english(each)]
        threshold = self._settings.threshold
        return SimilarityMatcher(self._ontology, SEMANTIC, self.encoder, threshold, examples)

    @cached_property
    def _multilingual(self) -> SimilarityMatcher:
        encoder = self.encoder
        if not (self._settings.model and knows_languages(encoder)):
            try:
                encoder = shared_encoder(model_folder(MULTILINGUAL_MODEL))
            except UnavailableError as error:
                if self._is_english:
                    log.warning("%s Other languages than English go to the fast matcher.", error)
                    self._fallback = FallbackMatcher(self._fast)
                else:
                    log.warning(
                        "%s The ontology is not in English, so all records go to the fast matcher.",
                        error,
                    )
                return self._fast
        ontology, threshold = self._ontology, self._settings.threshold
        is_guided = self._is_english and encoder is not self.encoder
        guide = comparer_for(ontology, SEMANTIC.mix, self.encoder, None) if is_guided else None
        method = MULTILINGUAL if self._is_english else FOREIGN_ONTOLOGY
        return SimilarityMatcher(ontology, method, encoder, threshold, self._examples, guide)


def _is_english(example: Example) -> bool:
    return reads_as_english(example.record, record_language(example.record))


class FallbackMatcher:
    """The `fast` matcher in place of a missing model. It names the records that suffer most."""

    def __init__(self, matcher: SimilarityMatcher) -> None:
        self._matcher, self.name = matcher, matcher.name
        self._named: set[str] = set()

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        self.report(records)
        return self._matcher.classify(records, top)

    def held_out_checks(self) -> list[HeldOutCheck]:
        return self._matcher.held_out_checks()

    def report(self, records: Sequence[Record]) -> None:
        for record in records:
            if len(self._named) > MAX_NAMED:
                return
            name = record.name or (record.description or "")[:40]
            if name in self._named or reads_as_english(record, language := record_language(record)):
                continue
            self._named.add(name)
            if len(self._named) <= MAX_NAMED:
                log.warning("%r (language: %s) is classified by a glossary alone.", name, language)
            else:
                log.warning(
                    "So are more records in other languages: their matches say fast. "
                    "Once the model can be had, run %s.",
                    Command("reclassify"),
                )


def load(ontology: Ontology, settings: MatcherSettings, examples: Sequence[Example]) -> Matcher:
    ontology = within_limit(ontology)
    folder = chosen_folder(settings.model) if settings.model else None
    try:
        encoder = shared_encoder(folder or model_folder(ENGLISH_MODEL))
    except UnavailableError as error:
        log.warning("%s Going on with the fast matcher.", error)
        return FallbackMatcher(fast.load(ontology, settings, examples))
    return SemanticMatcher(ontology, settings, examples, encoder)


TYPE = MatcherType(load, slow=True, calibrated=True, learns=True)
