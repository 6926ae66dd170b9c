import json
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from tests.support.web import PASSWORD, Client, running
from whodoes import run_crawl
from whodoes.cli import app as commands
from whodoes.demo.places import CENTRE
from whodoes.errors import WhodoesError
from whodoes.web.server import open_server
from whodoes.web.settings import WebSettings


@contextmanager
def serving(folder, *arguments):
    """Run the real command until it has printed its set-up link."""
    command = [sys.executable, "-m", "whodoes", *arguments, "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            links = (re.search(r"(http://\S+)(/setup\S+)", line) for line in process.stdout)
            origin, path = next(filter(None, links)).groups()
            with Client(base_url=origin, timeout=120, verify=False) as client:
                yield client, path
        finally:
            process.terminate()


def test_serve_starts_on_a_new_catalog_behind_a_login(tmp_path):
    with serving(tmp_path, "serve") as (client, link):
        assert client.base_url.host == "127.0.0.1"
        assert client.get("/api/search?q=x").status_code == 401
        assert client.get(link).status_code == 200
        taken = WebSettings(tmp_path / "other.db", tmp_path, port=client.base_url.port)
        with pytest.raises(WhodoesError, match="Give another --port"), open_server(taken):
            pass
    assert not (tmp_path / "other.db").exists()


def test_the_user_command_manages_a_running_app(start_app):
    def user(*words, db=None, stdin=""):
        arguments = ["user", *words, "--db", str(db or app.db)]
        return CliRunner().invoke(commands, arguments, stdin, catch_exceptions=False).stdout

    app = start_app(new=True)
    client = app.client()
    with pytest.raises(WhodoesError, match="no accounts"):
        user("list", db="mistyped.db")
    user("add", "ann", stdin=f"{PASSWORD}\r\n")
    user("role", "ann", "reviewer")
    client.log_in("ann")
    headers = {"Authorization": f"Bearer {user('token', 'ann').strip()}"}
    assert client.get("/api/me", headers=headers).json()["role"] == "reviewer"
    listed = json.loads(user("list", "--json"))
    assert listed == {"name": "ann", "role": "reviewer", "sessions": 1, "tokens": 1}
    user("revoke", "ann")
    assert client.get("/api/me", headers=headers).status_code == 401
    user("password", "ann", stdin="another long one\n")
    assert client.log_in("ann", "another long one").status_code == 303
    user("remove", "ann")
    assert client.get("/api/me").status_code == 401
    user("add", "boss", "--role", "administrator", stdin=PASSWORD)
    assert client.get(app.server.setup_url).status_code == 403


def test_the_demo_opens_on_its_results(monkeypatch):
    """Other tests prove the whole crawl, and that the command's server runs."""

    def begin_crawl(*arguments, settings, **options):
        return run_crawl(*arguments, settings=replace(settings, max_pages=8), **options)

    def look(settings, opening):
        with running(settings.db, settings.state) as app:
            client = app.client("viewer")
            pages.append(client.get("/api/crawls/1").json())
            pages.append(client.get("/", params={"near": CENTRE, "within": "30km"}).text)

    pages = []
    monkeypatch.setattr("whodoes.pipeline.crawl.run_crawl", begin_crawl)
    monkeypatch.setattr("whodoes.cli.demo.run_server", look)
    CliRunner().invoke(commands, ["demo", "--serve", "--matcher", "fast"], catch_exceptions=False)
    crawl, nearby = pages
    assert crawl["counts"]["records"] > 3
    assert "Map of the results" in nearby
    assert "not confirmed: its site is dead" in nearby
