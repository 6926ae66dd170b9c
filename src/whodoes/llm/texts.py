"""A second opinion on records that are in no catalog."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from whodoes.classify import Classification, Matcher
from whodoes.llm.cache import AnswerCache, Stored
from whodoes.llm.opinion import Opinion, is_unsure, sureness
from whodoes.llm.opinion_prompts import SHORTLIST, OpinionPrompts
from whodoes.llm.session import LlmSession, Question
from whodoes.llm.settings import LlmSettings
from whodoes.model import Match, Record
from whodoes.ontology import Ontology


@dataclass(frozen=True, slots=True)
class LlmClassification(Classification):
    """An answer in which a model has replaced the matcher's matches, perhaps with none."""

    opinion: Opinion = field(kw_only=True)


def second_opinion(
    records: Sequence[Record],
    matcher: Matcher,
    ontology: Ontology,
    llm: LlmSettings,
    top: int = 5,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[Classification]:
    """Classify with the matcher, then have the model pick among each record's best leaves.

    A record that the model does not answer keeps the matcher's answer. Answers are kept in the
    cache folder. `on_progress` takes the questions done and their total.
    """
    local = matcher.classify(records, max(top, SHORTLIST))
    return reconsider(records, local, ontology, llm, top, on_progress)


def reconsider(
    records: Sequence[Record],
    local: Sequence[Classification],
    ontology: Ontology,
    llm: LlmSettings,
    top: int,
    on_progress: Callable[[int, int], None] | None = None,
    session: LlmSession | None = None,
) -> list[Classification]:
    """The same, from a matcher's answers that rank at least `SHORTLIST` leaves.

    A job gives its `session`, so that its limit holds for all its questions together.
    """
    prompts, cache = OpinionPrompts(ontology, llm), AnswerCache("opinions")
    keys = [prompts.key([r]) if a.ranked else None for r, a in zip(records, local, strict=True)]
    cases = {key: (r, a.ranked) for key, r, a in zip(keys, records, local, strict=True) if key}
    scores = {key: ranked[0].score for key, (_, ranked) in cases.items()}
    wanted = [key for key in cases if not llm.unsure or is_unsure(scores[key]) or cache.get(key)]

    def question(key: str) -> Question[str, Stored]:
        record, ranked = cases[key]
        return Question(key, *prompts.question([record], ranked))

    found = cache.answers(
        session or LlmSession(llm),
        sorted(wanted, key=lambda key: sureness(scores[key])),
        question,
        ("the texts", "They keep the matcher's answer."),
        on_progress,
    )
    return [
        _with_opinion(answer, Opinion(**found[key]), ontology, top)
        if key and key in found
        else replace(answer, ranked=answer.ranked[:top])
        for key, answer in zip(keys, local, strict=True)
    ]


def _with_opinion(
    local: Classification, opinion: Opinion, ontology: Ontology, top: int
) -> LlmClassification:
    picks = opinion.matches(lambda id_: ontology[id_].label)
    picked = {match.concept_id for match in picks}
    # The matcher's other leaves follow at half their score, which is below any pick's.
    rest = (
        Match(match.concept_id, match.label, min(match.score, 1) / 2, match.matcher)
        for match in local.ranked
        if match.concept_id not in picked
    )
    return LlmClassification((*picks, *rest)[:top], picks, opinion=opinion)
