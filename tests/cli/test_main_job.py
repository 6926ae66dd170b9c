import json

import pytest
from python_calamine import CalamineWorkbook

from tests.support.directory import MOVING, PLUMBING, card, listing, name, page, write_ontology
from whodoes.demo import build_site


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_crawl_search_and_export(serve, cli, tmp_path):
    site = serve({"/": listing([0, card(1, MOVING), card(2, PLUMBING)])})
    crawled = cli("crawl", site.url, "--ontology", "transport", "--delay", 0)
    assert "3 records, of which 2 match transport" in crawled.stdout
    assert "whodoes export" in crawled.stdout
    assert "Classifying" in crawled.stderr
    best = lines(cli("search", "refrigerated freight", "--json"))[0]
    assert best["name"] == name(0)
    assert best["concepts"][0] | {"score": 1} == {
        "id": "refrigerated-trucking",
        "label": "Refrigerated trucking",
        "score": 1,
        "matcher": "semantic",
    }
    assert best["website"] is None
    assert len(lines(cli("export", "--all"))) == 3
    assert cli("export", "--format", "csv", "-o", "carriers.csv").stdout == ""
    assert len((tmp_path / "carriers.csv").read_bytes().splitlines()) == 3
    assert lines(cli("status", "--json"))[0]["backlog"] == 0


def test_the_demo_finds_the_transport_providers_of_its_invented_site(cli):
    shown = cli("demo", "--db", "demo.db").stdout
    assert "invented" in shown
    assert "Refrigerated trucking" in shown
    assert "Site check: confirmed" in shown
    businesses = build_site().businesses
    wanted = {business.name for business in businesses if business.ontology == "transport"}
    found = {record["name"] for record in lines(cli("export", "--db", "demo.db"))}
    assert len(found & wanted) >= 0.85 * max(len(found), len(wanted))
    everything = lines(cli("export", "--db", "demo.db", "--all"))
    assert {record["name"] for record in everything} == {business.name for business in businesses}


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        ("crawl htp://x --ontology transport", 2, "not a web address"),
        ("crawl 127.0.0.1:1 --ontology transprt", 2, "Did you mean 'transport'?"),
        ("crawl 127.0.0.1:1", 2, "--ontology"),
        ("crawl 127.0.0.1:1 --ontology missing.csv", 1, "missing.csv"),
        ("crawl 127.0.0.1:1 --topic towing --matcher fats", 2, "Did you mean 'fast'?"),
        ("crawl 127.0.0.1:1 --topic towing --region XX", 2, "XX"),
        ("crawl 127.0.0.1:1 --topic towing --replay none.warc", 1, "none.warc"),
        ("crawl 127.0.0.1:1 --topic towing --db notes.txt", 1, "not a whodoes catalog"),
        ("search freight", 1, "no catalog at whodoes.db"),
        ("export -o out.csv --db notes.txt", 1, "not a whodoes catalog"),
        ("reclassify", 1, "no catalog"),
    ],
)
def test_bad_input_gets_one_line_and_touches_no_file(cli, tmp_path, arguments, exit_code, message):
    (tmp_path / "notes.txt").write_text("Call the carriers.\n" * 50)
    done = cli(*arguments.split(), exit_code=exit_code)
    [line] = done.stderr.splitlines()
    assert message in line
    assert done.stdout == ""
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [("notes.txt", 950)]


def test_a_trial_shows_samples_and_an_estimate_and_the_crawl_goes_on_from_it(serve, cli, tmp_path):
    pages = {f"/{n}": listing([2 * n, 2 * n + 1]) for n in range(12)}
    site = serve({"/": page(links=pages)} | pages)
    command = ["crawl", site.url, "--ontology", write_ontology(tmp_path / "t.csv"), "--delay", 0]
    shown = cli(*command, "--matcher", "fast", "--trial").stdout
    assert len(site.paths) == 5
    assert name(0) in shown
    assert "at least 8 more pages" in shown
    cli(*command)
    assert sorted(site.paths) == sorted(site.pages)


def test_status_explains_each_site(serve, work, cli):
    site = serve({"/": page(links=["/a", "/b"]), "/robots.txt": "User-agent: *\nDisallow: /a"})
    work.crawl(site)
    shown = " ".join(cli("status").stdout.split())
    assert "1 fetched on topic 0 pages refused 1 forbidden by robots.txt failed 1 HTTP 404" in shown
    assert "No records from" in shown


def test_crawled_text_cannot_steer_the_terminal(serve, work, cli):
    work.crawl(serve({"/": listing([0, 1])}))
    work.plant(1, name="[red]\x1b]0;x\x07\x9bCo")
    for command in (["search", "freight"], ["search", "freight", "--json"], ["explain", 1]):
        shown = cli(*command).stdout
        assert "[red]" in shown
        assert not set(shown) & set("\x1b\x07\x9b")


def test_changes_names_the_old_and_the_new_value(serve, work, cli, tmp_path):
    site = serve({"/": listing([0, 1])})
    work.crawl(site)
    site.pages["/"] = listing([0, card(1, phone="(02) 5550 9999")])
    work.crawl(site, refresh=True)
    assert "phones: +61255500001 → +61255509999" in cli("changes").stdout
    assert [c["change"] for c in lines(cli("changes", "--json", "--since", "0001-01-01"))] == [
        "new"
    ] * 2
    work.plant(2, name=f"\u202e{name(1)}\x1b")
    cli("changes", "-o", "changes.xlsx")
    rows = (
        CalamineWorkbook.from_path(tmp_path / "changes.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    phones = "phones", "+61255500001", "+61255509999"
    assert rows[1:] == [["changed", 2, name(1), "Refrigerated trucking", *phones, site.url, "", ""]]


def test_review_takes_keys_and_explain_shows_the_evidence(serve, work, cli):
    work.crawl(serve({"/": listing([0, card(1, MOVING)])}))
    shown = cli("explain", 1).stdout
    assert all(word in shown for word in ("phrase", "description", "runner-up", "phones"))
    first = lines(cli("review", "--json"))[0]["name"]
    done = cli("review", stdin="c\nemail\nhello@carrier.example\no\ntowng\no\ntowing\nq\n")
    assert "Did you mean 'towing'" in done.stderr
    assert work.record(first)["emails"] == ["hello@carrier.example"]
    assert [concept["id"] for concept in work.record(first)["concepts"]] == ["towing"]
    cli("review", "reject", work.record(first)["id"])
    assert work.record(first)["concepts"] == []


def test_learned_descriptions_are_approved_and_exported_with_the_ontology(
    serve, work, cli, tmp_path
):
    cards = [card(n, "Refrigerated freight; frozen pallet haulage") for n in range(4)]
    work.crawl(serve({"/": listing(cards)}))
    [learned] = lines(cli("learned", "list", "--json"))
    cli("learned", "approve", learned["id"])
    cli("learned", "export", "-o", "trades.txt", "--approved")
    assert f"learned: {learned['phrase']}" in (tmp_path / "trades.txt").read_text()
