"""Time the web app's pages on a generated catalog, at rest and during a crawl.

FILE is the catalog of `benchmarks.search.speed`, and is made if it does not exist. A copy is served
by the real command. A request is charged all the CPU time that the server spends until it is
answered, background work included.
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
from sqlalchemy import update

from benchmarks.common import parser
from benchmarks.crawling.generated_site import directories
from benchmarks.search.speed import ONTOLOGY, TOWNS, generate, queries
from tests.support.filled_catalogs import fill
from whodoes.catalog import Catalog
from whodoes.catalog.runs import Outcome, end_run
from whodoes.catalog.schema import records, urls
from whodoes.pipeline.matching import open_matching
from whodoes.search import Searcher

PASSWORD = "only for this benchmark"
OTHERS = (
    *("/crawls", "/crawls/new", "/crawls/1", "/pages/1", "/pages/1/branch", "/ontology"),
    *("/review/learned", "/research", "/research/clusters", "/research/teams"),
)


def prepare(db: Path) -> None:
    """Make a generated catalog look crawled, with all its pages under the first one."""
    ranking = [(leaf.id, 0.6) for leaf in ONTOLOGY.leaves[:3]]
    with open_matching(db, ONTOLOGY, "fast") as (catalog, _):
        with catalog.writing() as connection:
            # Naming a matcher has queued every record. The generated matches stand for its work.
            done = update(records).values(revision=0, to_classify=False, ranking=ranking)
            connection.execute(done.values(provider_id=records.c.id))
            connection.execute(update(urls).where(urls.c.id > 1).values(parent_id=1, checked_at=0))
            end_run(connection, 1, Outcome.FINISHED)
        Searcher(catalog).refresh()


def requests(number: int, rng: random.Random) -> dict[str, list[tuple[str, dict | None]]]:
    """Return addresses by kind, each with its form if it is posted."""
    ids = rng.sample(range(1, number), 20)
    asked = [
        {"q": text, "concept": filters.concepts, "place": filters.place or ""}
        | ({"near": filters.circle.place, "within": filters.circle.radius} if filters.near else {})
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
        "crawls, ontology, research": [(path, None) for path in OTHERS * 3],
        "a crawl's sites in the API": [("/api/crawls/1/sites", None)] * 5,
    }


@contextmanager
def serving(db: Path) -> Iterator[tuple[httpx2.Client, psutil.Process]]:
    """Run the real command, and log in to it as its administrator."""
    command = [
        sys.executable,
        "-m",
        "whodoes",
        "serve",
        f"--db={db}",
        "--port=0",
        "--allow-private",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        server = psutil.Process(process.pid)
        try:
            link = next(line.strip() for line in process.stdout if "/setup" in line)
            with httpx2.Client(base_url=link.partition("/setup")[0], timeout=300) as client:
                read_token(client, link)
                client.post(link, data={"name": "timer", "password": PASSWORD, "again": PASSWORD})
                read_token(client, "/?q=wraming+up")
                yield client, server
        finally:
            for running in (*server.children(recursive=True), server):
                running.kill()


def read_token(client: httpx2.Client, path: str) -> None:
    found = re.search(r'token" content="(\w+)', client.get(path).text)
    client.headers["X-CSRF-Token"] = found[1]


def measure(title: str, client: httpx2.Client, server: psutil.Process, groups: dict) -> None:
    print(f"{title}: median, 95th percentile and most, in ms by the clock and then of CPU")
    for kind, group in groups.items():
        times = []
        for address, form in group:
            before = time.perf_counter(), sum(server.cpu_times()[:2])
            answer = client.post(address, data=form) if form else client.get(address)
            times.append(np.subtract((time.perf_counter(), sum(server.cpu_times()[:2])), before))
            assert answer.status_code == (303 if form else 200), (address, answer.status_code)
            time.sleep(0.05)
        figures = np.percentile(1000 * np.array(times), (50, 95, 100), axis=0).T.flatten()
        print(f"    {kind:28}" + "".join(f"{figure:7.0f}" for figure in figures), flush=True)


def main(number: int, path: Path) -> None:
    if not path.exists():
        with Catalog(path, create=True) as catalog:
            fill(catalog, ONTOLOGY, generate(number))
            Searcher(catalog).refresh()
    with tempfile.TemporaryDirectory() as folder, directories(4, 100_000) as seeds:
        prepare(db := Path(shutil.copy(path, folder)))
        with serving(db) as (client, server):
            measure("at rest", client, server, requests(number, random.Random(1)))
            job = client.post("/api/crawls", json={"seeds": seeds, "delay": 0.25}).json()
            while job["stage"] != "crawling":
                assert job["state"] == "running", job
                time.sleep(1)
                job = client.get(f"/api/jobs/{job['id']}").json()
            live = [(f"/crawls/2{view}", None) for view in ("", "/tree", "/changes") * 5]
            groups = requests(number, random.Random(2)) | {"the running crawl": live}
            measure("during a crawl", client, server, groups)
            crawl = client.get("/api/crawls/2").json()
            assert crawl["state"] == "crawling", "the crawl ended early"
            print(f"the crawl added {crawl['counts']['records']:,} records")


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("records", type=int, metavar="RECORDS")
    command.add_argument("file", type=Path, metavar="FILE")
    given = command.parse_args()
    main(given.records, given.file)
