"""Time the pages about crawls, the ontology and research, at rest and during a crawl.

    python benchmarks/web_crawls.py RECORDS FILE

FILE is the catalog of web_speed.py. In a copy, all its pages are put under the first one, and a
crawl is then started from the app. CPU time is the server's, background counting included.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import httpx2
import numpy as np
import psutil
from crawl_site import directories
from sqlalchemy import update
from web_speed import build, running, set_up

from whodoes.catalog import Catalog
from whodoes.catalog.schema import urls

ROUNDS = 15
PAGES = (
    *("/crawls", "/crawls/new", "/crawls/1", "/pages/1", "/pages/1/branch"),
    *("/ontology", "/research", "/research/clusters", "/research/teams"),
)
LIVE_PAGES = ("/crawls/2", "/crawls/2/tree", "/crawls/2/changes")


def measure(title: str, client: httpx2.Client, server: psutil.Process, pages: tuple) -> None:
    print(f"{title}: CPU median and most; wall median and most; in ms")
    times = {page: [] for page in pages}
    for page in pages * ROUNDS:
        before = sum(server.cpu_times()[:2]), time.perf_counter()
        client.get(page).raise_for_status()
        times[page].append(np.subtract((sum(server.cpu_times()[:2]), time.perf_counter()), before))
        time.sleep(0.1)
    for page, taken in times.items():
        figures = np.percentile(1000 * np.array(taken), (50, 100), axis=0).T.flatten()
        print(f"    {page:22}" + "".join(f"{figure:7.0f}" for figure in figures), flush=True)


def main(number: int, path: Path) -> None:
    if not path.exists():
        build(number, path)
    with tempfile.TemporaryDirectory() as folder, directories(4, 100_000) as seeds:
        db = shutil.copy(path, folder)
        with Catalog(db) as catalog, catalog.writing() as connection:
            connection.execute(update(urls).where(urls.c.id > 1).values(parent_id=1, checked_at=0))
        with running("serve", "--db", db, "--port", 0, "--allow-private") as serving:
            link = next(line.strip() for line in serving.stdout if "/setup" in line)
            server = psutil.Process(serving.pid)
            with httpx2.Client(base_url=link.partition("/setup")[0], timeout=300) as client:
                set_up(client, link)
                measure("at rest", client, server, PAGES)
                job = client.post("/api/crawls", json={"seeds": seeds, "delay": 0.25}).json()
                try:
                    while not job["crawl_id"]:
                        assert job["state"] == "running", job
                        time.sleep(1)
                        job = client.get(f"/api/jobs/{job['id']}").json()
                    measure("during a crawl", client, server, PAGES + LIVE_PAGES)
                    crawl = client.get("/api/crawls/2").json()
                    print(f"the crawl is {crawl['state']}: {crawl['counts']}")
                finally:
                    for process in server.children(recursive=True):
                        process.kill()


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
