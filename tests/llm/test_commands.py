"""The language model on the command line and in the web app."""

import csv
import json

import pytest

from tests.support.chat_server import error, pick
from tests.support.directory import COLD, TRADES
from tests.support.jobs import ended
from tests.support.web import running
from whodoes import load_ontology
from whodoes.ontology import serialize_ontology

CHOICES = ("--ontology", "trades.csv", "--matcher", "fast")


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "trades.csv").write_bytes(serialize_ontology(TRADES, "csv"))
    (tmp_path / "firms.csv").write_text(f"Name,Description\nAcme Haulage,{COLD}\nBolt,{COLD}\n")
    (tmp_path / "texts.jsonl").write_text(json.dumps({"text": COLD}))


def test_classify_gives_the_picks_and_forget_reaches_its_cache(cli, chat, tmp_path, monkeypatch):
    monkeypatch.setenv("WHODOES_LLM_KEY", "sk-from-the-environment")
    server = chat(lambda r: pick("towing", reason=f"={r.data['business'].get('names')} tows."))
    done = cli("classify", "texts.jsonl", *CHOICES, *server.flags)
    line = json.loads(done.stdout)
    assert line["matched"] == [line["ranked"][0]["id"]] == [line["second_opinion"]["main"]]
    assert "1 request." in done.stderr
    assert server.requests[0].headers["Authorization"] == "Bearer sk-from-the-environment"

    table = cli("classify", "firms.csv", *CHOICES, *server.flags).stdout
    row = next(csv.DictReader(table.splitlines()))
    assert (row["concept_id"], row["evidence"]) == ("towing", "'=['Acme Haulage'] tows.")

    cli("import", "firms.csv", *CHOICES)
    cli("forget", "1", "--yes")
    kept = "".join(path.read_text() for path in tmp_path.glob("cache/answers/*/*"))
    assert ("Acme" in kept, "Bolt" in kept) == (False, True)


def test_only_the_command_line_names_a_server(cli, chat, tmp_path):
    server = chat(pick(None, reason="It sells \x1b[2Jfridges."))
    cli("import", "firms.csv", *CHOICES, *server.flags, "--llm-limit", "1")
    shown = cli("explain", "1").stdout + cli("explain", "2").stdout
    assert shown.count("tiny found that no concept fits. It sells [2Jfridges.") == 1

    keys = f'llm = "{server.url}"\nllm_model = "tiny"\n'
    (tmp_path / "whodoes.toml").write_text(f"{keys}[reclassify]\n{keys}llm-discard = true")
    assert "are ignored" in cli("reclassify").stderr
    assert len(server.requests) == 1
    assert len(cli("export", "--format", "jsonl").stdout.splitlines()) == 1


def test_a_failing_server_leaves_the_local_answer_and_exit_0(cli, chat, serve):
    server = chat(error(401))
    url = server.url.replace("//", "//me:hunter2@")
    done = cli("import", "firms.csv", *CHOICES, "--llm", url, "--llm-model", "tiny")
    assert (done.stderr.count("warning:"), len(server.requests)) == (1, 1)
    assert "hunter2" not in done.stderr + done.stdout
    assert len(cli("export", "--format", "jsonl").stdout.splitlines()) == 2
    site = serve({"/": "<p>Nothing here."})
    cli("crawl", site.url, "--delay", "0", *server.flags)
    assert len(server.requests) == 2


def test_half_a_setting_is_refused_before_any_work(cli, tmp_path):
    def refusal(*flags):
        return cli("import", "firms.csv", *CHOICES, *flags, exit_code=2).stderr

    assert "--llm-model" in refusal("--llm", "http://localhost/v1")
    assert "--llm BASE_URL" in refusal("--llm-model", "tiny")
    assert not (tmp_path / "whodoes.db").exists()


def test_describe_fills_only_bare_leaves_and_resumes(cli, chat, tmp_path):
    rows = "id,parent,label,descriptions\nf,,Food,\nb,f,Bakery,\nd,f,Dairy,\nm,f,Meat,sausages\n"
    (tmp_path / "food.csv").write_text(rows)
    odd = ["=1+1 | b", "two\nlines", "TWO lines.", 7, "x" * 200, "--"]
    server = chat(lambda r: json.dumps({"phrases": [r.data["label"], *odd, r.data["beside"][0]]}))
    describe = ("ontology", "describe", "food.csv", *server.flags, "-o")

    assert "1 left" in cli(*describe, "first.txt", "--llm-limit", "1").stderr
    assert "exists" in cli(*describe, "first.txt", exit_code=2).stderr
    cli(*describe, "all.csv")
    for file, dairy in (("first.txt", ()), ("all.csv", ("=1+1 | b", "two lines", "Bakery"))):
        leaves = load_ontology(tmp_path / file).leaves
        expected = [("=1+1 | b", "two lines", "Dairy"), dairy, ("sausages",)]
        assert [leaf.descriptions for leaf in leaves] == expected
    assert len(server.requests) == 2

    server.answer = error(404)
    cli(*describe, "none.csv", "--llm-model", "missing", exit_code=1)
    assert not (tmp_path / "none.csv").exists()


def test_in_the_web_app_only_the_operator_names_the_server(cli, chat, tmp_path):
    server, other = chat(pick("towing", reason="<script>alert(1)</script>")), chat(pick("moving"))
    cli("import", "firms.csv", *CHOICES)
    llm = server.settings(key="sk-not-to-be-kept")
    with running(tmp_path / "whodoes.db", tmp_path / "state", llm=llm) as app:
        client = app.client("administrator")
        assert client.post("/api/ontology/reclassify", json={"llm": other.url}).status_code in (
            400,
            422,
        )
        assert ended(client, client.post("/api/ontology/reclassify", json={}))["state"] == "done"
        page = client.get("/providers/1").text
    assert (len(server.requests), other.requests) == (2, [])
    assert "&lt;script&gt;alert(1)" in page
    assert not any(b"not-to-be" in path.read_bytes() for path in tmp_path.glob("state/*"))
