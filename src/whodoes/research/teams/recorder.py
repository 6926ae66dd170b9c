"""Teams at work in a crawl: whose turn it is, and who owns each link that is found."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.dialect import Now, among
from whodoes.catalog.keys import key_of
from whodoes.catalog.schema import agents, is_queued, urls
from whodoes.catalog.sightings import StoredRecords
from whodoes.crawl.frontier import PREFERRED, Judge, Lead, own_score
from whodoes.crawl.intake import Intake, PreparedPage
from whodoes.crawl.recorder import Recorder, visited
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.strategies import Visited
from whodoes.crawl.tasks import Task, queued_task
from whodoes.research.teams.contracts import ContractNet
from whodoes.research.teams.exclusion import ExclusionReview, is_due
from whodoes.research.teams.forming import form_teams
from whodoes.research.teams.roster import Agent, Roster, locked_roster
from whodoes.research.teams.settings import TeamSettings
from whodoes.research.teams.strategy import Opinions, SharedPage, TeamStrategy
from whodoes.research.teams.topics import parse_topic
from whodoes.research.teams.viewpoint import Viewpoint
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
_HEADS = select(agents.c.team, agents.c.turns, _own.c.id, _own.c.priority).outerjoin_from(
    agents, _own, _own.c.id == _ITS_BEST
)
_OWNER = select(urls.c.owner).where(urls.c.id == bindparam("url_id"))
_WAITING = select(*urls.c["id", "owner", "priority", "notes"]).where(is_queued).order_by(urls.c.id)
_SET = update(urls).where(urls.c.id == bindparam("url_id"))


class TeamRecorder(Recorder):
    """Keeps nothing in memory that a commit could leave wrong by being rolled back."""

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
        self._viewpoints = [Viewpoint(ontology, encoder) for ontology in ontologies]
        self._review = ExclusionReview(self._teams)
        name = f"teams {key_of(repr([ontology.fingerprint for ontology in ontologies]))}"
        council = TeamStrategy(name, [viewpoint.strategy for viewpoint in self._viewpoints])
        super().__init__(run_id, replace(settings, strategy=council, teams=None), scope, intake)

    def prepare(self, catalog: Catalog) -> None:
        super().prepare(catalog)
        form_teams(catalog, self._teams)

    def conclude(self, catalog: Catalog) -> None:
        """Bring the understanding and the reports up to date with the last pages."""
        with catalog.writing() as connection, locked_roster(connection) as roster:
            self._review.hold(connection, roster)

    def next_task(self, connection: Connection, host_id: int) -> Task | float | None:
        """The team that has had the fewest turns fetches the best link of any of its agents."""
        best = super().next_task(connection, host_id)
        if not isinstance(best, Task) or not 0 <= best.priority < PREFERRED:
            return best
        heads = connection.execute(_HEADS, {"host": host_id}).all()
        if all(head.id != best.id for head in heads):
            return best  # nobody has met it yet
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
        reading: PreparedPage | None = None,
        harvest: StoredRecords | None = None,
    ) -> Visited:
        page = super().observe(connection, task, step, reading, harvest)
        if reading and harvest:
            views = [visited(task, step, *v.see(reading, harvest)) for v in self._viewpoints]
            whole = {field.name: getattr(page, field.name) for field in fields(page)}
            page = SharedPage(**whole, views=views)
        with locked_roster(connection) as roster:
            owner = _owner(connection, roster, task)
            owner.turns += 1
            owner.queue -= 1
            if is_due(sum(agent.turns for agent in roster.values())):
                self._review.hold(connection, roster)
        return page

    def queue(
        self, connection: Connection, task: Task, leads: Sequence[Lead], judge: Judge | None = None
    ) -> list[int]:
        """New links belong to the agent that met them, until a contract says otherwise."""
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
            self._hand_over(connection, net, held)
            for agent in roster.values():
                net.relieve(agent, task.host_id)
        return ids

    def _hand_over(
        self, connection: Connection, net: ContractNet, held: Sequence[tuple[Any, Agent]]
    ) -> None:
        """Offer each link to the team that wants it far more than its holder's does."""
        opinions = {row.id: Opinions.unpack(row.notes) for row, _ in held}
        teams = {row.id: holder.team for row, holder in held}
        holders = {holder.name: holder for _, holder in held}
        batches: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for row, holder in held:
            scores, keenest = opinions[row.id].scores, opinions[row.id].keenest
            if scores[keenest] > self._teams.margin * scores[holder.team]:
                batches[holder.name, keenest].append(row.id)
        for (name, team), batch in batches.items():
            if net.offer_to_team(holders[name], team, batch):
                teams |= dict.fromkeys(batch, team)
        if changes := [
            held_by(teams[row.id], row, opinions[row.id])
            for row, _ in held
            if teams[row.id] != opinions[row.id].team
        ]:
            connection.execute(_SET, changes)


def held_by(team: int, row: Any, opinions: Opinions) -> dict[str, Any]:
    """Return the values that order a URL by one team's score. Its standing stays."""
    score = opinions.scores[team] - own_score(row.priority) if row.priority >= 0 else 0
    notes = opinions._replace(team=team).pack()
    return {"url_id": row.id, "priority": row.priority + score, "notes": notes}


def _owner(connection: Connection, roster: Roster, task: Task) -> Agent:
    """Look it up again: the URL may have changed hands during the request, or had no owner."""
    owner = roster.get(connection.scalar(_OWNER, {"url_id": task.id}) or "")
    if not owner or owner.excluded:
        owner = roster.least_busy(owner.team if owner else 0)
        connection.execute(_SET, {"url_id": task.id, "owner": owner.name})
    return owner
