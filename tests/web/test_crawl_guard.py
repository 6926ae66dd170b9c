"""A crawl that is started from the web reads no file, and reaches no private address."""

import pytest

from tests.support.directory import listing, page, write_ontology
from tests.support.jobs import keep_jobs_here
from tests.support.programs import require
from tests.support.server import redirect
from whodoes.errors import UnavailableError
from whodoes.fetch.browser import Renderer
from whodoes.fetch.settings import FetchSettings

SEED = "https://directory.example/"
PUBLIC = "http://93.184.215.14/"  # only ever asked of the test's own proxy


@pytest.fixture(autouse=True)
def given(monkeypatch):
    """The work that the app would have started. None of it is done."""
    return keep_jobs_here(monkeypatch, run=False)


@pytest.fixture
def administrator(start_app):
    return start_app().client("administrator")


def test_no_field_can_name_a_file(start_app, tmp_path, given):
    seeds, ontology = tmp_path / "seeds.txt", str(write_ontology(tmp_path / "trades.csv"))
    seeds.write_text(SEED)
    client = start_app(allow_private=True).client("administrator")
    for change in (
        *({"seeds": [seed]} for seed in (str(seeds), seeds.as_uri(), "../seeds.txt", "~/a")),
        {"ontology": ontology},
        {"ontology": None, "draft": ontology},
        {"teams": {"topics": [ontology]}},
        {"matcher": f"sasf:stop_words={seeds}"},
        {"strategy": str(seeds)},
        *({name: str(seeds)} for name in ("rules", "warc", "replay", "model", "train", "proxy")),
    ):
        body = {"seeds": [SEED], "ontology": "transport"} | change
        assert client.post("/api/crawls", json=body).is_client_error, change
    assert client.post("/crawls/new", data={"seeds": SEED, "source": ontology}).status_code == 400
    assert client.post("/api/ontology/reclassify", json={"ontology": ontology}).is_client_error
    assert given == []


def test_a_seed_that_looks_like_a_files_name_is_taken_for_a_host(administrator, given):
    administrator.post("/api/crawls", json={"seeds": ["seeds.txt"], "topics": ["towing"]})
    assert given[0].seeds == ["https://seeds.txt/"]


def test_a_plainly_private_seed_is_refused_at_once(administrator, given):
    hosts = ("127.0.0.1:8000", "localhost", "0x7f.1", "[::1]", "10.0.0.1", "wiki", "db.internal")
    for host in hosts:
        body = {"seeds": [SEED, f"http://{host}/"], "topics": ["towing"], "allow": ["0.0.0.0/0"]}
        assert "--allow-private" in administrator.post("/api/crawls", json=body).json()["detail"]
    listed = {"seeds_file": ("sites.txt", "http://10.0.0.1/")}
    answer = administrator.post("/crawls/new", data={"source": "transport"}, files=listed)
    assert (answer.status_code, "--allow-private" in answer.text, given) == (400, True, [])


def test_a_password_in_a_seed_is_neither_kept_nor_quoted(administrator, given):
    for seed in ("https://ada:swordfish@directory.example/", "ftp://ada:swordfish@files.example"):
        answer = administrator.post("/api/crawls", json={"seeds": [seed], "topics": ["towing"]})
        assert (answer.status_code, "swordfish" in answer.text, given) == (400, False, [])


@pytest.mark.parametrize("allowed", [False, True])
def test_the_fetcher_is_told_what_the_server_allows(start_app, given, allowed):
    client = start_app(allow_private=allowed).client("administrator")
    client.post("/api/crawls", json={"seeds": [SEED], "topics": ["towing"]})
    assert given[0].settings.fetch.public_only is not allowed


@pytest.mark.sqlite
def test_a_private_crawl_from_the_command_line_cannot_be_taken_up(work, serve, start_app, given):
    work.crawl(serve({"/": page(links=["/more"])}), max_pages=1)
    client = start_app().client("administrator")
    for action in ("resume", "refresh"):
        assert "--allow-private" in client.post(f"/api/crawls/1/{action}").json()["detail"]
    assert given == []


@pytest.mark.sqlite
def test_neither_a_link_a_redirect_nor_a_script_leads_inside(work, serve):
    try:
        Renderer.check()
    except UnavailableError:
        require(False, "apt-get install chromium")
    inside = serve({"*": listing([0, 1, 2])})
    script = f'<script src="{inside.url}a.js"></script><script src="/own.js"></script>'
    proxy = serve(
        {
            PUBLIC: page(script, links=["/moved", inside.url]),
            f"{PUBLIC}moved": redirect(f"{inside.url}moved"),
        }
    )
    fetch = FetchSettings(proxy=proxy.origin, public_only=True)
    work.crawl(PUBLIC, allow=("*", "127.0.0.0/8"), render="always", fetch=fetch)
    assert {f"{PUBLIC}own.js", f"{PUBLIC}moved"} <= set(proxy.paths)
    assert all(path.startswith(PUBLIC) for path in proxy.paths)
    assert inside.hits == []
