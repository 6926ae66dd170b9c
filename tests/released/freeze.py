"""Freezes a catalog of today's format, with every table in use: `python -m tests.released.freeze`.

Run it once for each released format. It needs PostgreSQL and WordNet, and never overwrites.
"""

import asyncio
import gzip
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.released.reading import read_whole
from tests.support.directory import PLUMBING, card, listing, page, write_ontology
from tests.support.postgresql import Server, find_programs
from whodoes import copy_catalog
from whodoes.catalog.schema import FORMAT
from whodoes.fetch.response import Request, Response
from whodoes.fetch.warc import ArchivingFetcher

FIRST, SECOND, THIRD, GONE = (
    f"https://{name}.example/" for name in ("directory", "members", "register", "gone")
)
FRIDGES = card(5, "Repairs to refrigerated display cabinets in shops.")


def chilled(number, **fields):
    return card(number, f"Refrigerated freight. Frozen food haulage. Depot {number}.", **fields)


def moving(number):
    return card(number, f"Furniture removals and household moving with {number} vans.")


def sites(*, later):
    """Later, one business has a new phone, one has left and one has joined."""
    changing = [chilled(3, phone="(02) 5550 9999"), chilled(7)] if later else map(chilled, (3, 4))
    menu = ["/movers", "/trades", "/old", "/missing", "/private/", "https://elsewhere.example/"]
    pages = {
        f"{FIRST}robots.txt": "User-agent: *\nDisallow: /private/\n",
        FIRST: listing([*map(chilled, (0, 1, 2, 6)), FRIDGES, *changing], menu),
        f"{FIRST}movers": listing(map(moving, range(10, 15))),
        f"{FIRST}trades": listing(card(n, f"{PLUMBING} WorkerContext {n}.") for n in range(20, 24)),
        SECOND: listing([chilled(0), chilled(1), moving(10), moving(30)]),
        GONE: listing(map(moving, range(40, 43))),
    }
    trades = ("refrigerated-freight", "coal-mining")
    menu = "".join(
        f'<p><a href="/{trade}/{n}">{trade.replace("-", " ").capitalize()} {n}</a></p>'
        for n in range(8)
        for trade in trades
    )
    pages[THIRD] = page(menu)
    for n in range(8):
        pages[f"{THIRD}{trades[0]}/{n}"] = listing(chilled(50 + 3 * n + k) for k in range(3))
        coal = (card(80 + 3 * n + k, f"Underground coal mining at pit {k}.") for k in range(3))
        pages[f"{THIRD}{trades[1]}/{n}"] = listing(coal)
    return pages


class Sites:
    def __init__(self, pages):
        self.pages = pages

    async def fetch(self, request):
        if request.url == f"{FIRST}old":
            return Response(request.url, 301, {"location": "/movers"})
        text = self.pages.get(request.url)
        kind = {"content-type": "text/plain" if request.url.endswith(".txt") else "text/html"}
        return Response(request.url, 200 if text else 404, kind, (text or "").encode())


async def archive(path, pages):
    robots = [f"{site}robots.txt" for site in (SECOND, THIRD, GONE)]
    async with ArchivingFetcher(Sites(pages), path) as fetcher:
        for url in (*pages, *robots, f"{FIRST}old", f"{FIRST}missing"):
            await fetcher.fetch(Request(url))


def make_catalog(work: Path, later: Path) -> Path:
    def whodoes(*arguments):
        command = [sys.executable, "-m", "whodoes", *map(str, arguments)]
        return subprocess.run(command, cwd=work, check=True, stdout=subprocess.PIPE).stdout

    asyncio.run(archive(work / "earlier.warc.gz", sites(later=False)))
    asyncio.run(archive(later, sites(later=True)))
    write_ontology(work / "trades.csv")
    (work / "examples.jsonl").write_text('{"text": "Pianos shifted", "concepts": ["moving"]}\n')
    matching = "--ontology", "trades.csv", "--matcher", "fast", "--examples", "examples.jsonl"
    replay = "--no-sitemaps", "--replay"
    whodoes("crawl", FIRST, SECOND, GONE, *matching, *replay, "earlier.warc.gz")
    teams = "--team", "refrigerated freight", "--team", "coal mining", "--max-pages", 4
    whodoes("crawl", THIRD, *matching, *teams, *replay, later)
    whodoes("crawl", THIRD, "--max-pages", 2, *replay, later)
    whodoes("crawl", FIRST, "--refresh", *replay, later)

    found = map(json.loads, whodoes("export", "--all", "--format", "jsonl").splitlines())
    ids = {record["name"].split()[0] + record["name"].split()[1]: record["id"] for record in found}
    whodoes("review", "accept", ids["CedarArch"])
    whodoes("review", "reject", ids["FjordArch"], "cold")
    whodoes("review", "correct", ids["GarnetArch"], "phones", "+61 2 5550 1234")
    whodoes("provider", "note", ids["AmberArch"], "Ask for a quote in May")
    whodoes("provider", "shortlist", ids["AmberArch"])
    whodoes("provider", "split", ids["BasaltArch"])
    whodoes("provider", "merge", ids["AmberBay"], ids["BasaltBay"])
    whodoes("forget", "gone.example", "--yes")
    whodoes("forget", ids["GarnetCreek"], "--yes")
    whodoes("reclassify")
    whodoes("cluster")
    whodoes("search", "freight")
    whodoes("search", "freight", "--pages")
    return work / "whodoes.db"


def postgresql_dump(db: Path) -> str:
    server = Server()
    try:
        copy_catalog(db, url := server.new_database())
        command = [find_programs() / "pg_dump", "--inserts", "--no-owner", "--no-acl", url]
        dump = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    finally:
        server.close()
    return "".join(line for line in dump.splitlines(True) if not line.startswith(("--", "\\")))


if __name__ == "__main__":
    folder = Path(__file__).with_name(f"format-{FORMAT}").resolve()
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        db = make_catalog(Path(scratch), folder / "sites.warc.gz")
        with closing(sqlite3.connect(db)) as connection:
            connection.execute("VACUUM INTO ?", [str(folder / "catalog.db")])
        (folder / "catalog.sql.gz").write_bytes(gzip.compress(postgresql_dump(db).encode()))
        (folder / "contents.json").write_text(json.dumps(read_whole(db), indent=1) + "\n", "utf-8")
