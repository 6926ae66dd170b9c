import json
import re
import subprocess
import sys
from contextlib import contextmanager

from tests.support.web import PASSWORD, Client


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


def test_serve_starts_on_a_new_catalog_and_user_manages_its_accounts(tmp_path, cli):
    assert "no accounts" in cli("user", "list", exit_code=1).stderr
    with serving(tmp_path, "serve") as (client, link):
        assert client.base_url.host == "127.0.0.1"
        assert client.get("/api/search?q=x").status_code == 401
        cli("user", "add", "ann", "--role", "administrator", stdin=f"{PASSWORD}\n")
        assert client.get(link).status_code == 403
        assert client.log_in("ann").status_code == 303
        headers = {"Authorization": f"Bearer {cli('user', 'token', 'ann').stdout.strip()}"}
        assert client.get("/api/search?q=x", headers=headers).json()["results"] == []
        listed = json.loads(cli("user", "list", "--json").stdout)
        assert listed == {"name": "ann", "role": "administrator", "sessions": 1, "tokens": 1}
        cli("user", "revoke", "ann")
        assert client.get("/api/me", headers=headers).status_code == 401
        taken = cli("serve", "--port", client.base_url.port, exit_code=1)
        assert "Give another --port" in taken.stderr


def test_the_demo_opens_on_its_results(tmp_path):
    arguments = ("demo", "--serve", "--matcher", "fast", "--db", "demo.db")
    with serving(tmp_path, *arguments) as (client, link):
        client.read_token(link)
        client.post(link, data={"name": "ann", "password": PASSWORD, "again": PASSWORD})
        assert client.get("/api/search?q=refrigerated+freight").json()["total"] > 3
