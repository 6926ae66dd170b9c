"""Recording a crawl in teams: which team fetches next, and which agent owns each link."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.schema import agents, is_queued, urls
from whodoes.catalog.sightings import StoredRecords
from whodoes.catalog.sql import Now, among
from whodoes.classify import Matcher, MatcherSettings, load_matcher
from whodoes.crawl.frontier import PREFERRED_BOOST, FoundUrl, ScoreLinks, strategy_score
from whodoes.crawl.intake import Intake, PreparedPage
from whodoes.crawl.recorder import Recorder, visited
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.strategies import Learner, Visited
from whodoes.crawl.strategies.focused import Focused
from whodoes.crawl.tasks import Task, queued_task
from whodoes.crawl.topic import Topic
from whodoes.extract import PossibleRecord
from whodoes.ontology import Ontology
from whodoes.research.teams.contracts import ContractNet
from whodoes.research.teams.exclusion import ExclusionReview, is_due
from whodoes.research.teams.initialization import form_teams
from whodoes.research.teams.roster import Agent, Roster, locked_roster
from whodoes.research.teams.settings import TeamSettings
from whodoes.research.teams.strategy import SharedPage, TeamScores, TeamStrategy
from whodoes.research.teams.topics import parse_topic
from whodoes.text.encoder import Encoder

_own = urls.alias()
_ITS_BEST = (
    select(urls.c.id)
    .where(urls.c.owner == agents.c.name, urls.c.host_id == bindparam("host"))
    .where(is_queued, urls.c.due_at <= Now())
    .order_by(urls.c.priority.desc(), urls.c.id)
    .limit(1)
    .correlate(agents)
    .scalar_subquery()
)
_BEST_LINKS = select(agents.c.team, agents.c.turns, _own.c.id, _own.c.priority).outerjoin_from(
    agents, _own, _own.c.id == _ITS_BEST
)
_OWNER = select(urls.c.owner).where(urls.c.id == bindparam("url_id"))
_WAITING = select(*urls.c["id", "owner", "priority", "notes"]).where(is_queued).order_by(urls.c.id)
_SET = update(urls).where(urls.c.id == bindparam("url_id"))


class TeamRecorder(Recorder):
    """Keeps the teams' state in the catalog only, so a rollback leaves nothing stale."""

    def __init__(
        self,
        run_id: int,
        settings: CrawlSettings,
        scope: Scope,
        intake: Intake,
        encoder: Encoder | None,
    ) -> None:
        assert isinstance(settings.teams, TeamSettings)
        self._teams = settings.teams
        ontologies = [parse_topic(text).ontology() for text in self._teams.topics]
        self._views = [TeamView(ontology, encoder) for ontology in ontologies]
        self._review = ExclusionReview(self._teams)
        name = f"teams {key_of(repr([ontology.fingerprint for ontology in ontologies]))}"
        strategy = TeamStrategy(name, [view.strategy for view in self._views])
        super().__init__(run_id, replace(settings, strategy=strategy, teams=None), scope, intake)

    def prepare(self, catalog: Catalog) -> None:
        super().prepare(catalog)
        form_teams(catalog, self._teams)

    def conclude(self, catalog: Catalog) -> None:
        """Bring the understanding and the reports up to date with the last pages."""
        with catalog.writing() as connection, locked_roster(connection) as roster:
            self._review.run(connection, roster)
        super().conclude(catalog)

    def next_task(self, connection: Connection, host_id: int) -> Task | float | None:
        """The team that has had the fewest turns fetches the best link of any of its agents."""
        best = super().next_task(connection, host_id)
        if not isinstance(best, Task) or not 0 <= best.priority < PREFERRED_BOOST:
            return best
        heads = connection.execute(_BEST_LINKS, {"host": host_id}).all()
        if all(head.id != best.id for head in heads):
            return best  # no agent owns it yet
        turns: Counter[int] = Counter()
        for head in heads:
            turns[head.team] += head.turns
        waiting = [head for head in heads if head.id and head.priority >= 0]
        chosen = min(waiting, key=lambda head: (turns[head.team], -head.priority, head.id))
        return queued_task(connection, host_id, chosen.id) or best

    def observe(
        self,
        connection: Connection,
        task: Task,
        step: int,
        prepared: PreparedPage | None = None,
        stored: StoredRecords | None = None,
    ) -> Visited:
        page = super().observe(connection, task, step, prepared, stored)
        if prepared and stored:
            views = [visited(task, step, *v.rescore(prepared, stored)) for v in self._views]
            whole = {field.name: getattr(page, field.name) for field in fields(page)}
            page = SharedPage(**whole, views=views)
        with locked_roster(connection) as roster:
            owner = _owner(connection, roster, task)
            owner.turns += 1
            owner.queue -= 1
            if is_due(sum(agent.turns for agent in roster.values())):
                self._review.run(connection, roster)
        return page

    def queue(
        self,
        connection: Connection,
        task: Task,
        leads: Sequence[FoundUrl],
        judge: ScoreLinks | None = None,
    ) -> list[int]:
        """New links belong to the agent that found them, until a contract moves them."""
        with locked_roster(connection) as roster:
            ids = super().queue(connection, task, leads, judge)
            rows = connection.execute(_WAITING.where(among(urls.c.id, set(ids)))).all()
            finder = _owner(connection, roster, task)
            if new := [row.id for row in rows if row.owner not in roster]:
                connection.execute(
                    update(urls).where(among(urls.c.id, new)), {"owner": finder.name}
                )
                finder.queue += len(new)
            net = ContractNet(connection, roster, self._teams)
            held = [(row, roster.get(row.owner, finder)) for row in rows if row.notes]
            self._offer_links(connection, net, held)
            for agent in roster.values():
                net.offload(agent, task.host_id)
        return ids

    def _offer_links(
        self, connection: Connection, net: ContractNet, held: Sequence[tuple[Any, Agent]]
    ) -> None:
        """Offer each link to the team whose score exceeds its holder's by the margin."""
        team_scores = {row.id: TeamScores.unpack(row.notes) for row, _ in held}
        teams = {row.id: holder.team for row, holder in held}
        holders = {holder.name: holder for _, holder in held}
        batches: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for row, holder in held:
            scores, best_team = team_scores[row.id].scores, team_scores[row.id].best_team
            if scores[best_team] > self._teams.margin * scores[holder.team]:
                batches[holder.name, best_team].append(row.id)
        for (name, team), batch in batches.items():
            if net.offer_to_team(holders[name], team, batch):
                teams |= dict.fromkeys(batch, team)
        if changes := [
            _priority_change(teams[row.id], row, team_scores[row.id])
            for row, _ in held
            if teams[row.id] != team_scores[row.id].team
        ]:
            connection.execute(_SET, changes)


def _priority_change(team: int, row: Any, team_scores: TeamScores) -> dict[str, Any]:
    """Return the column values that rank a URL by one team's score, in its priority class."""
    score = team_scores.scores[team] - strategy_score(row.priority) if row.priority >= 0 else 0
    notes = team_scores._replace(team=team).pack()
    return {"url_id": row.id, "priority": row.priority + score, "notes": notes}


def _owner(connection: Connection, roster: Roster, task: Task) -> Agent:
    """Return the URL's owner, which may have changed during the request, or assign one."""
    owner = roster.get(connection.scalar(_OWNER, {"url_id": task.id}) or "")
    if not owner or owner.excluded:
        owner = roster.least_busy(owner.team if owner else 0)
        connection.execute(_SET, {"url_id": task.id, "owner": owner.name})
    return owner


class TeamView:
    """One team's link strategy, and its scoring of pages against its own topic."""

    def __init__(self, ontology: Ontology, encoder: Encoder | None) -> None:
        self._topic = Topic(ontology, encoder)
        self.strategy: Learner = Focused(self._topic, explore=False)

    @cached_property
    def _matcher(self) -> Matcher:
        return load_matcher(self._topic.ontology, MatcherSettings("fast"))

    def rescore(
        self, reading: PreparedPage, harvest: StoredRecords
    ) -> tuple[PreparedPage, StoredRecords]:
        """Score a page and its records for this team's strategy. The result is not stored."""
        records = [record for record, _ in reading.records]
        answers = self._matcher.classify(records, 1) if records else []
        score, _, vector = self._topic.page(reading.extraction, answers)
        judged = list(zip(records, answers, strict=True))
        ours = {id(record): answer for record, answer in judged}
        new, completed = (
            tuple(replace(find, answer=ours[id(find.record)]) for find in finds)
            for finds in (harvest.new, harvest.completed)
        )
        finds = [(PossibleRecord(record, 1), answer) for record, answer in judged]
        return (
            replace(reading, finds=finds, row={**reading.row, "topic": score}, vector=vector),
            replace(harvest, new=new, completed=completed),
        )
