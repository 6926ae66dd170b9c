"""Teams in real crawls."""

import json
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import psutil
import pytest

from tests.support.directory import COLD, PLUMBING, card, listing, name, page
from tests.support.server import Reply, redirect
from whodoes import TeamSettings
from whodoes.catalog import Catalog
from whodoes.catalog.forgetting import forget_site
from whodoes.errors import CatalogError, UsageError
from whodoes.research.teams import (
    agent_lattice,
    count_messages,
    list_agents,
    list_messages,
    understanding_matrix,
)

pytestmark = pytest.mark.usefixtures("wordnet")

SUBJECTS = {
    "birds": ["parrots", "seabirds", "eagles", "songbirds"],
    "rocks": ["granite", "basalt", "minerals", "volcanoes"],
}
TEAMS = TeamSettings(tuple(", ".join(words) for words in SUBJECTS.values()), queue_limit=4)


def article(text, links=()):
    anchors = "".join(f'<li><a href="{path}">{words}</a></li>' for path, words in links)
    return page(f"<h1>{text}</h1><p>All about {text}.</p><ul>{anchors}</ul>", title=text)


def encyclopedia(size=12):
    """A home page that leads to articles on two subjects. Each links to the next of its own."""
    pages, entries = {}, []
    for subject, words in SUBJECTS.items():
        its_own = [
            (f"/{subject}/{n}", f"{words[n % 4]} and {words[(n + 1 + n // 4) % 4]}")
            for n in range(size)
        ]
        for n, (path, text) in enumerate(its_own):
            pages[path] = article(f"{text} {n}", its_own[n + 1 : n + 2])
        entries += its_own
    return pages | {"/": article("Contents", entries)}


def ask(work, query, *arguments, **options):
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        return query(connection, *arguments, **options)


def crawlers(work):
    return {agent.name: agent for agent in ask(work, list_agents) if agent.role == "crawler"}


def log(work):
    return ask(work, list_messages, 10_000)[::-1]


def owners(work):
    rows = work.sql("SELECT url, owner FROM urls WHERE kind = 'page' AND host_id IS NOT NULL")
    return {"/" + url.split("/", 3)[3]: owner for url, owner in rows}


def assert_contracts_are_closed(work):
    """Each has one announcement, its bids, an award to the best of them, and a report."""
    contracts = {}
    for message in log(work):
        contracts.setdefault(message.contract, []).append(message)
    contracts.pop(None, None)
    assert contracts
    for announce, *bids, award, report in contracts.values():
        kinds = announce.kind, {bid.kind for bid in bids}, award.kind, report.kind
        assert kinds == ("announce", {"bid"}, "award", "report")
        offered = {bid.sender: float(bid.text.split()[-1]) for bid in bids}
        assert offered[award.receiver] == max(offered.values())
        assert (report.sender, report.receiver) == (award.receiver, announce.sender)


def test_links_go_to_the_team_of_their_topic_which_shares_them_out(serve, work):
    pages = encyclopedia()
    pages["/birds/3"], pages["/birds/moved"] = redirect("/birds/moved"), pages["/birds/3"]
    pages["/rocks/5"] = Reply(status=404)
    site = serve(pages)
    work.crawl(site, ontology=None, teams=TEAMS)

    assert sorted(site.paths) == sorted(pages)
    teams = {(path.split("/")[1], owner[0]) for path, owner in owners(work).items()}
    assert teams == {("", "A"), ("birds", "A"), ("rocks", "B")}
    agents = crawlers(work)
    assert sum(agent.pages for agent in agents.values()) == 24
    assert all(agent.pages > 1 and not agent.queued for agent in agents.values())
    assert_contracts_are_closed(work)
    texts = [message.text for message in log(work)]
    assert "12 links on the topic of team B" in texts
    assert any("of a queue of" in text for text in texts)
    assert sum("1 failed" in text for text in texts) == 1

    matrix = ask(work, understanding_matrix)
    assert matrix["B1"]["B2"] > 3 * matrix["B1"]["A2"]
    lattice = ask(work, agent_lattice, "b2")
    assert len(lattice.context.objects) == agents["B2"].pages
    assert set(lattice.context.attributes) <= set(SUBJECTS["rocks"])
    assert ask(work, list_messages, 3, 2) == log(work)[-3:-6:-1]
    assert ask(work, count_messages, "B0") == sum("B0" in (m.sender, m.receiver) for m in log(work))
    with pytest.raises(UsageError, match="coordinator"):
        ask(work, agent_lattice, "A0")


@pytest.mark.sqlite
def test_teams_share_one_budget_evenly_and_resume(serve, work):
    site = serve(encyclopedia())
    work.crawl(site, ontology=None, matcher="semantic", teams=TEAMS, max_pages=10)
    assert Counter(path.split("/")[1] for path in site.paths) == {"": 1, "birds": 4, "rocks": 5}
    assert sum(agent.queued for agent in crawlers(work).values()) == 15
    before = log(work)
    work.crawl(site, ontology=None, matcher=None, teams=TEAMS)
    assert len(site.paths) == 25
    assert log(work)[: len(before)] == before
    assert_contracts_are_closed(work)


@pytest.mark.sqlite
def test_with_no_bids_the_requester_keeps_its_links(serve, work):
    work.crawl(serve(encyclopedia(3)), ontology=None, teams=replace(TEAMS, capacity=0))
    assert list(owners(work).values()) == ["A1"] * 7
    assert [(m.kind, m.text) for m in log(work)[:2]] == [
        ("announce", "3 links on the topic of team B"),
        ("report", "no bids: keep them"),
    ]


@pytest.mark.sqlite
def test_an_agent_that_strays_is_excluded_and_its_links_are_reassigned(serve, work):
    """Each agent gets one seed, and only one of the two sections is about the team's topic."""
    pages = {
        f"/{section}/{n}": article(f"{text} {n}", [(f"/{section}/{n + 1}", "More")] * (n < 11))
        for section, text in (("birds", "parrots and eagles"), ("tax", "income tax"))
        for n in range(12)
    }
    site = serve(pages)
    seeds = site.origin + "/birds/0", site.origin + "/tax/0"
    teams = TeamSettings(("parrots, eagles",), probation=3)
    work.crawl(*seeds, ontology=None, teams=teams, max_pages=18)

    agents = crawlers(work)
    assert (agents["A1"].excluded, agents["A1"].queued) == (False, 1)
    assert (agents["A2"].excluded, agents["A2"].queued) == (True, 0)
    assert [(m.kind, m.sender, m.receiver) for m in log(work)[:4]] == [
        ("exclude", "A0", "A2"),
        ("announce", "A2", "A0"),
        ("bid", "A1", "A0"),
        ("award", "A0", "A1"),
    ]
    work.crawl(*seeds, ontology=None, teams=teams)
    assert sorted(site.paths) == sorted(pages)
    assert crawlers(work)["A2"].pages == agents["A2"].pages
    work.crawl(*seeds, ontology=None, teams=replace(teams, exclusion=0))
    assert not crawlers(work)["A2"].excluded


def test_the_contracts_of_an_excluded_agent_fail_and_go_back(serve, work):
    entries = [(f"/{n}", "More") for n in range(30)]
    pages = {path: article(f"income tax {path}") for path, _ in entries}
    site = serve(pages | {"/": article("parrots", entries)})
    teams = TeamSettings(("parrots",), probation=1, queue_limit=4)
    work.crawl(site, ontology=None, teams=teams)
    assert len(site.paths) == 31
    assert [agent.excluded for agent in crawlers(work).values()] == [False, True]
    failures = {(m.kind, m.sender, m.receiver) for m in log(work) if "given up" in m.text}
    assert failures == {("report", "A2", "A1")}
    assert not any("of an excluded agent" in message.text for message in log(work))
    assert_contracts_are_closed(work)


@pytest.mark.sqlite
def test_profiles_go_to_the_team_of_their_trade(serve, work):
    cards = [
        card(n, f"{(COLD, PLUMBING)[n % 2]} Depot {n}.", profile=f"/firm/{n}") for n in range(6)
    ]
    site = serve({"/": listing(cards)})
    teams = TeamSettings(("blocked drains, hot water systems", "transport:road-freight"))
    work.crawl(site, ontology=None, teams=teams, max_pages=1)
    assert [owners(work)[f"/firm/{n}"][0] for n in range(6)] == list("BABABA")
    assert work.names(unmatched=False) == sorted(map(name, range(6)))
    assert "drains" in ask(work, agent_lattice, "A1").context.attributes[0]


@pytest.mark.sqlite
def test_one_catalog_goes_from_plain_to_teams_to_others_and_back(serve, work):
    pages = encyclopedia(5)
    site = serve(pages | {"/birds/0": redirect("/birds/moved"), "/birds/moved": pages["/birds/0"]})
    work.crawl(site, max_pages=2)
    assert ask(work, list_agents) == []
    with pytest.raises(CatalogError, match="no teams"):
        ask(work, agent_lattice, "A1")
    work.crawl(site, ontology=None, teams=TEAMS, max_pages=0)
    assert {owner[0] for path, owner in owners(work).items() if owner and "rocks" in path} == {"B"}
    work.crawl(site, ontology=None, teams=TeamSettings(TEAMS.topics[:1], agents=3))
    assert list(crawlers(work)) == ["A1", "A2", "A3"]
    assert len(site.paths) == 12
    work.crawl(site, refresh=True)
    assert len(site.paths) == 24


@pytest.mark.sqlite
def test_a_forgotten_site_leaves_the_lattices(serve, work):
    site = serve(encyclopedia(3))
    work.crawl(site, ontology=None, teams=TEAMS, max_pages=3)
    assert ask(work, agent_lattice, "A1").context.objects
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        forget_site(connection, site.origin.partition("//")[2])
    assert ask(work, agent_lattice, "A1").context.objects == ()


@pytest.mark.parametrize("work", ["postgresql"], indirect=True)
def test_two_workers_and_a_kill_leave_one_owner_for_each_page(serve, work):
    sites = [serve(encyclopedia(15)) for _ in range(2)]
    for site, other in (sites, sites[::-1]):  # so that the workers compete for the same URLs
        across = "".join(f'<a href="{other.origin}{path}">More</a>' for path in other.pages)
        site.pages = {
            path: html.replace("</main>", f"{across}</main>") for path, html in site.pages.items()
        }
    arguments = [site.url for site in sites] + ["--db", str(work.db), "--delay", "0.02"]
    arguments += [f"--team={topic}" for topic in TEAMS.topics] + ["--team-set", "queue_limit=4"]
    command = [sys.executable, "-m", "whodoes", "crawl", "--matcher", "fast", "--workers", "2"]
    with subprocess.Popen([*command, *arguments]) as process:
        while min(len(site.paths) for site in sites) < 8:
            assert process.poll() is None
            time.sleep(0.005)
        for each in (*psutil.Process(process.pid).children(), process):
            each.kill()
    assert log(work)

    work.crawl(*sites, ontology=None, teams=TEAMS)
    assert all(len(set(site.paths)) == 31 >= len(site.paths) - 1 for site in sites)
    assert sum(agent.pages for agent in crawlers(work).values()) == 62
    assert work.sql("SELECT sum(turns) FROM agents") == [(62,)]
    assert_contracts_are_closed(work)


@pytest.mark.sqlite
def test_the_commands_show_the_teams_and_an_agents_lattice(serve, work, cli):
    work.crawl(serve(encyclopedia(3)), ontology=None, teams=TEAMS)
    shown = cli("teams", "--agent", "b1").stdout
    assert "Team B: granite, basalt" in shown
    assert "B1  3 pages, 0 queued" in shown
    assert "award    B0 → B1  3 links" in shown
    assert "announce" not in shown
    printed = json.loads(cli("teams", "--json", "--limit", 1).stdout)
    assert (printed["message_count"], printed["messages"][0]["text"]) == (5, "3 fetched")
    assert cli("lattice", "--agent", "B1", "--format", "cxt").stdout.startswith("B\n\n3\n4\n")
