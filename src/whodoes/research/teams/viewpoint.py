"""A page as one team sees it: only that team's topic counts."""

from dataclasses import replace
from functools import cached_property

from whodoes.catalog.sightings import StoredRecords
from whodoes.classify import Matcher, MatcherSettings, load_matcher
from whodoes.crawl.intake import PreparedPage
from whodoes.crawl.strategies import Learner
from whodoes.crawl.strategies.focused import Focused
from whodoes.crawl.topic import Topic
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder


class Viewpoint:
    def __init__(self, ontology: Ontology, encoder: Encoder | None) -> None:
        self._topic = Topic(ontology, encoder)
        self.strategy: Learner = Focused(self._topic, scouts=False)

    @cached_property
    def _matcher(self) -> Matcher:
        return load_matcher(self._topic.ontology, MatcherSettings("fast"))

    def see(
        self, reading: PreparedPage, harvest: StoredRecords
    ) -> tuple[PreparedPage, StoredRecords]:
        """Judge a page and its records again. This steers the team, and is not stored."""
        records = [record for record, _ in reading.records]
        answers = self._matcher.classify(records, 1) if records else []
        score, _, vector = self._topic.page(reading.extraction, answers)
        judged = list(zip(records, answers, strict=True))
        ours = {id(record): answer for record, answer in judged}
        new, completed = (
            tuple(replace(find, answer=ours[id(find.record)]) for find in finds)
            for finds in (harvest.new, harvest.completed)
        )
        return (
            replace(reading, records=judged, row={**reading.row, "topic": score}, vector=vector),
            replace(harvest, new=new, completed=completed),
        )
