"""Time the web app's pages on a generated catalog, at rest and during a crawl.

    python benchmarks/web_speed.py RECORDS FILE

FILE is made if it does not exist, and a copy of it is served by the real command. A request is
charged all the CPU time that the server spends until it is answered, background work included.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import httpx2
import numpy as np
import psutil
from crawl_site import directories
from search_catalogs import fill
from search_speed import ONTOLOGY, TOWNS, generate, queries
from sqlalchemy import update

from whodoes.catalog.runs import Outcome, end_run
from whodoes.catalog.schema import records
from whodoes.jobs.matching import open_matching
from whodoes.search import Searcher

WHODOES = (sys.executable, "-m", "whodoes")
PASSWORD = "only for this benchmark"


def build(number: int, path: Path) -> None:
    with open_matching(path, ONTOLOGY, "fast", create=True) as (catalog, _):
        fill(catalog, ONTOLOGY, generate(number))
        ranking = [(leaf.id, 0.6) for leaf in ONTOLOGY.leaves[:3]]
        with catalog.writing() as connection:
            connection.execute(update(records).values(provider_id=records.c.id, ranking=ranking))
            end_run(connection, 1, Outcome.FINISHED)
        Searcher(catalog).refresh()


def requests(number: int, rng: random.Random) -> dict[str, list[tuple[str, dict | None]]]:
    """Return addresses by kind, each with its form if it is posted."""
    ids = rng.sample(range(1, number), 20)
    asked = [
        {"q": text, "concept": filters.concepts, "place": filters.place or ""}
        for group in queries().values()
        for text, filters in group
    ]
    browsed = [{}, {"page": 50}, {"site": "site1.example"}, {"place": TOWNS[0]}] * 2
    browsed += [{"concept": concept.id} for concept in rng.sample(list(ONTOLOGY), 12)]
    return {
        "search": [(f"/?{urlencode(query, doseq=True)}", None) for query in asked],
        "browse": [(f"/?{urlencode(query)}", None) for query in browsed],
        "a provider": [(f"/providers/{key}", None) for key in ids],
        "the next record to review": [("/review", None)] * 20,
        "storing a decision": [(f"/review/records/{key}", {"verdict": "accept"}) for key in ids],
        "a correction, then a search": [
            step
            for key in ids[:10]
            for step in (
                (f"/providers/{key}/fields/tags", {"value": rng.random()}),
                ("/?q=crane", None),
            )
        ],
        "crawls, ontology, learned": [
            (path, None) for path in ("/crawls", "/crawls/1", "/ontology", "/review/learned") * 5
        ],
    }


@contextmanager
def running(*arguments: object) -> Iterator[subprocess.Popen]:
    command = [*WHODOES, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def set_up(client: httpx2.Client, link: str) -> None:
    def read_token(path: str) -> None:
        client.headers["X-CSRF-Token"] = re.search(r'token" content="(\w+)', client.get(path).text)[
            1
        ]

    read_token(link)
    client.post(link, data={"name": "timer", "password": PASSWORD, "again": PASSWORD})
    read_token("/?q=wraming+up")


def measure(title: str, client: httpx2.Client, server: psutil.Process, number: int) -> None:
    print(f"{title}: median, 95th percentile and most, in ms of CPU and then by the clock")
    for kind, group in requests(number, random.Random(title)).items():
        times = []
        for address, form in group:
            before = sum(server.cpu_times()[:2]), time.perf_counter()
            answer = client.post(address, data=form) if form else client.get(address)
            times.append(np.subtract((sum(server.cpu_times()[:2]), time.perf_counter()), before))
            assert answer.status_code == (303 if form else 200), (address, answer.status_code)
            time.sleep(0.1)
        figures = np.percentile(1000 * np.array(times), (50, 95, 100), axis=0).T.flatten()
        print(f"    {kind:28}" + "".join(f"{figure:7.0f}" for figure in figures), flush=True)


def main(number: int, path: Path) -> None:
    if not path.exists():
        build(number, path)
    with tempfile.TemporaryDirectory() as folder, directories(4, 100_000) as seeds:
        db = shutil.copy(path, folder)
        with running("serve", "--db", db, "--port", 0) as serving:
            link = next(line.strip() for line in serving.stdout if "/setup" in line)
            server = psutil.Process(serving.pid)
            with httpx2.Client(base_url=link.partition("/setup")[0], timeout=300) as client:

                def total() -> int:
                    return client.get("/api/search?all=true&limit=0").json()["total"]

                set_up(client, link)
                measure("at rest", client, server, number)
                with running("crawl", *seeds, "--db", db, "--delay", 0.25) as crawling:
                    while total() == number:
                        time.sleep(1)
                    measure("during a crawl", client, server, number)
                    assert crawling.poll() is None, "the crawl ended early"
                    print(f"the crawl added {total() - number:,} records")


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
