"""The state folder of the first release opens in every later one."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.web import running


def test_accounts_and_jobs_of_format_1_still_work(tmp_path):
    for dump in Path(__file__).with_name("state-1").glob("*.sql"):
        with closing(sqlite3.connect(tmp_path / f"{dump.stem}.db")) as connection:
            connection.executescript(dump.read_text(encoding="utf-8"))
    with running(tmp_path / "whodoes.db", tmp_path, new=True) as app:
        me = app.client().get("/api/me", headers={"Authorization": "Bearer whodoes_sample"})
        assert me.json()["role"] == "reviewer"
        client = app.client("administrator")
        jobs = {job["kind"]: job for job in client.get("/api/jobs").json()["results"]}
        assert len(jobs) == 6
        assert jobs["induce"]["error"] in client.get(f"/jobs/{jobs['induce']['id']}").text
        for kind, words in {
            "crawl": "Crawl of 127.0.0.1",
            "evaluate": "Precision",
            "harvest": "At the end: focused",
            "cluster": "Clusters",
            "reclassify": "of 4 records now match",
        }.items():
            assert words in client.get(f"/jobs/{jobs[kind]['id']}", follow_redirects=True).text
        draft = client.get("/api/ontology/drafts/0123456789abcdef").json()
        assert draft["concepts"][1]["alt_labels"] == ["reefers"]
