"""The contract net (Smith, 1980): announce, bid, award, report. Every message is stored."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from whodoes.catalog.schema import awards, contracts, is_queued, messages, understanding, urls
from whodoes.catalog.sql import Now, among
from whodoes.crawl.states import State
from whodoes.research.teams.roster import Agent, Roster, coordinator, team_name
from whodoes.research.teams.settings import TeamSettings

MAX_BATCH = 500
"""The links that an overloaded agent hands over at once."""

_OPEN = insert(contracts).returning(contracts.c.id)
_SEND = insert(messages).values(sent_at=Now())
_BIDS = select(understanding.c.agent, understanding.c.score).where(
    understanding.c.other == bindparam("requester")
)
_BEST = (
    select(urls.c.id)
    .where(urls.c.owner == bindparam("agent"), urls.c.host_id == bindparam("host"), is_queued)
    .order_by(urls.c.priority.desc(), urls.c.id)
    .limit(bindparam("count"))
)
_ITS_LINKS = awards.join(urls, urls.c.id == awards.c.url_id)
_RUNNING = select(contracts).order_by(contracts.c.id)
_FINISHED = _RUNNING.where(
    ~exists().select_from(_ITS_LINKS).where(awards.c.contract_id == contracts.c.id, is_queued)
)
_STATES = (
    select(urls.c.state).select_from(_ITS_LINKS).where(awards.c.contract_id == bindparam("id"))
)
_READ = (State.FETCHED, State.DUPLICATE, State.REDIRECTED)


class ContractNet:
    """The negotiations of one transaction, in which the roster is locked."""

    def __init__(self, connection: Connection, roster: Roster, settings: TeamSettings) -> None:
        self._connection = connection
        self._roster = roster
        self._settings = settings

    def offer_to_team(self, requester: Agent, team: int, url_ids: Sequence[int]) -> bool:
        """Offer links on another team's topic. Return whether they were awarded."""
        bidders = self._with_room(team)
        reason = f"on the topic of team {team_name(team)}"
        return self._auction(requester, team, among(urls.c.id, url_ids), reason, bidders)

    def offload(self, agent: Agent, host_id: int) -> None:
        """If an agent is overloaded, let it offer its team every other one of its best links."""
        idle = [mate for mate in self._roster.members(agent.team) if 2 * mate.queue < agent.queue]
        idle = [mate for mate in idle if mate in self._with_room(agent.team)]
        if agent.queue <= self._settings.queue_limit or not idle:
            return
        count = 2 * min(agent.queue // 3 + 1, MAX_BATCH)
        keys = {"agent": agent.name, "host": host_id, "count": count}
        if batch := self._connection.scalars(_BEST, keys).all()[1::2]:
            reason = f"of a queue of {agent.queue:,}"
            self._auction(agent, agent.team, among(urls.c.id, batch), reason, idle)

    def exclude(self, agent: Agent, reason: str) -> None:
        """Take an agent out of its team. Its contracts fail, and the team bids for its links."""
        agent.excluded = True
        self._send(None, "exclude", coordinator(agent.team), agent.name, reason)
        its_own = _RUNNING.where(contracts.c.contractor == agent.name)
        for contract in self._connection.execute(its_own).all():
            requester = self._roster[contract.requester]
            if requester.team == agent.team and not requester.excluded:
                batch = select(awards.c.url_id).where(awards.c.contract_id == contract.id)
                self._move(urls.c.id.in_(batch) & is_queued, agent, requester)
            self._report(contract.id, agent.name, contract.requester, contract.links)
        waiting = (urls.c.owner == agent.name) & is_queued
        # These must have an owner, so agents bid whatever their capacity.
        team = self._roster.members(agent.team)
        self._auction(agent, agent.team, waiting, "of an excluded agent", team)

    def report_finished(self) -> None:
        for contract in self._connection.execute(_FINISHED).all():
            self._report(contract.id, contract.contractor, contract.requester, contract.links)

    def _with_room(self, team: int) -> list[Agent]:
        return [a for a in self._roster.members(team) if a.queue < self._settings.capacity]

    def _auction(
        self,
        requester: Agent,
        team: int,
        batch: ColumnElement[bool],
        reason: str,
        bidders: Sequence[Agent],
    ) -> bool:
        """Each bidder bids its understanding of the requester. Ties go to the shorter queue."""
        connection, manager = self._connection, coordinator(team)
        if not (links := connection.execute(select(func.count()).where(batch)).scalar_one()):
            return False
        known = dict(connection.execute(_BIDS, {"requester": requester.name}).all())
        bids = {agent.name: known.get(agent.name, 0.0) for agent in bidders}
        winner = min(bidders, key=lambda a: (-bids[a.name], a.queue, a.name), default=None)
        terms = {"requester": requester.name, "contractor": (winner or requester).name}
        contract = connection.execute(_OPEN, terms | {"links": links}).scalar_one()
        self._send(contract, "announce", requester.name, manager, f"{_links(links)} {reason}")
        for name, bid in bids.items():
            self._send(contract, "bid", name, manager, f"understanding {bid:.4f}")
        if not winner:
            self._send(contract, "report", manager, requester.name, "no bids: keep them")
            connection.execute(delete(contracts).where(contracts.c.id == contract))
            return False
        self._send(contract, "award", manager, winner.name, _links(links))
        connection.execute(
            delete(awards).where(awards.c.url_id.in_(select(urls.c.id).where(batch)))
        )
        awarded = select(urls.c.id, literal(contract)).where(batch)
        connection.execute(insert(awards).from_select(["url_id", "contract_id"], awarded))
        self._move(batch, requester, winner)
        return True

    def _move(self, batch: ColumnElement[bool], source: Agent, target: Agent) -> None:
        moved = self._connection.execute(update(urls).where(batch).values(owner=target.name))
        source.queue -= moved.rowcount
        target.queue += moved.rowcount

    def _report(self, contract: int, contractor: str, requester: str, links: int) -> None:
        """Close a contract. Only its messages remain."""
        states = Counter(self._connection.scalars(_STATES, {"id": contract}))
        counts = {
            "fetched": sum(states[state] for state in _READ),
            "failed": states[State.FAILED],
            "refused": states[State.REFUSED],
            "passed on": links - states.total(),
            "given up": states[State.QUEUED],
        }
        text = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
        self._send(contract, "report", contractor, requester, text)
        self._connection.execute(delete(awards).where(awards.c.contract_id == contract))
        self._connection.execute(delete(contracts).where(contracts.c.id == contract))

    def _send(self, contract: int | None, kind: str, sender: str, receiver: str, text: str) -> None:
        message = {"kind": kind, "sender": sender, "receiver": receiver, "text": text}
        self._connection.execute(_SEND, {"contract": contract, **message})


def _links(count: int) -> str:
    return f"{count:,} link{'s' * (count != 1)}"
