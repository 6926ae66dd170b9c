"""A long crawl with faults and kills: `python -m benchmarks.soak [MINUTES] [SEED]`.

The real command crawls loopback sites that fail in seeded ways. It is ended at seeded moments and
started again; one life takes two fifths of the time, to show its memory. Then the sites stop
growing, and the catalog must hold exactly what they offer. Exits with 1, and keeps the catalog, if
it does not. Needs POSIX signals.
"""

import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.soak_site import TIMEOUT, FaultyDirectory

SITES, DELAY = 8, 0.6
PATIENCE = 60
"""The seconds in which a command that was told to end, and its workers, must be gone."""

_PYTHON_STARTS = 0.3  # before this, Ctrl-C reaches the interpreter and not the command

_QUERIES_OF_NOTHING = {
    "URLs left undone": "SELECT url, state, cause FROM urls WHERE url NOT LIKE '%/sitemap.xml' "
    "AND state NOT IN ('fetched', 'redirected')",
    "records left in a stage": "SELECT id FROM records "
    "WHERE to_settle OR to_classify OR to_merge OR to_index OR provider_id IS NULL OR vanished",
    "pages without a topic": "SELECT id FROM pages WHERE topic IS NULL",
    "leases still held": "SELECT name FROM hosts WHERE lease_token IS NOT NULL",
    "counters that are off": "SELECT * FROM (SELECT sum(pages) p, sum(records) r FROM runs) "
    "WHERE p != (SELECT count(*) FROM pages) OR r != (SELECT count(*) FROM records)",
    "dangling references": "PRAGMA foreign_key_check",
    "damage": "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
}


class Soak:
    def __init__(self, folder: Path, seed: int) -> None:
        self.sites = [FaultyDirectory(place, seed) for place in range(SITES)]
        self.db = folder / "soak.db"
        self.endings = Counter()
        self.complaints = []
        self._folder = folder
        self._chance = random.Random(seed)

    def short_life(self, most: float) -> None:
        """Some lives stop fetching early, so that their end falls in the stages."""
        chance = self._chance
        seconds = chance.uniform(_PYTHON_STARTS, chance.choice((most / 6, most, most)))
        options = ["--workers", str(chance.choice((1, 1, 2)))]
        if chance.random() < 0.4:
            options += ["--max-time", f"{seconds / 2:.1f}"]
        self.live(seconds, chance.choice((signal.SIGKILL, signal.SIGINT)), *options)

    def live(self, seconds: float, ending: signal.Signals, *options: str) -> list[float]:
        """Run the command for at most so long. Return its megabytes, second by second."""
        command = [sys.executable, "-m", "whodoes", "crawl", *(s.seed_url for s in self.sites)]
        command += ["--ontology", "transport", "--matcher", "fast", "--db", str(self.db)]
        command += ["--delay", str(DELAY), "--timeout", str(TIMEOUT), *options]
        log = self._folder / f"life-{self.endings.total() + 1}.log"
        with log.open("wb") as output:
            process = psutil.Popen(command, stdout=output, stderr=output)
        memory, ends_at = [], time.monotonic() + seconds
        try:
            while process.poll() is None and (left := ends_at - time.monotonic()) > 0:
                memory.append(process.memory_info().rss / 1e6)
                time.sleep(min(left, 1))
        finally:
            how, expected = "by itself", {0}
            if process.poll() is None:
                how, expected = ending.name, {0, -ending, 128 + ending}
                self._end(process, ending, log)
        self.endings[how] += 1
        if process.returncode not in expected or b"Traceback" in log.read_bytes():
            self.complaints.append(f"{log.name}: status {process.returncode}, ended {how}")
        print(f"{log.stem}: {len(memory)} s, ended {how}", *options, file=sys.stderr)
        return memory

    def _end(self, process: psutil.Popen, ending: signal.Signals, log: Path) -> None:
        family = [process, *process.children()]
        process.send_signal(ending)
        give_up_at = time.monotonic() + PATIENCE
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            process.wait(PATIENCE)
        while (living := list(filter(_lives, family))) and time.monotonic() < give_up_at:
            time.sleep(0.1)
        for straggler in living:
            self.complaints.append(f"{log.name}: a process outlived {ending.name}")
            straggler.kill()

    def check(self) -> None:
        with closing(sqlite3.connect(self.db)) as catalog:
            found = {what: catalog.execute(q).fetchall() for what, q in _QUERIES_OF_NOTHING.items()}
            pages = [
                url for (url,) in catalog.execute("SELECT url FROM pages JOIN urls USING (id)")
            ]
            rows = catalog.execute("SELECT name, json_extract(fields, '$.phones') FROM records")
            records = [(name, re.sub(r"\D", "", phones or "")[-8:]) for name, phones in rows]
        for what, stored, offered in (
            ("pages", pages, [url for site in self.sites for url in site.pages()]),
            ("records", records, [one for site in self.sites for one in site.businesses()]),
        ):
            print(f"{what}: {len(stored):,} stored, {len(offered):,} offered")
            found[f"{what} missing"] = list(Counter(offered) - Counter(stored))
            found[f"{what} too many"] = list(Counter(stored) - Counter(offered))
        self.complaints += [f"{len(bad)} {what}: {bad[:3]}" for what, bad in found.items() if bad]


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main(minutes: float = 30, seed: float = 1) -> int:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job hands down "ignore"
    folder, seconds = Path(tempfile.mkdtemp(prefix="whodoes-soak-")), 60 * minutes
    soak, started = Soak(folder, int(seed)), time.monotonic()

    def short_lives(until: float) -> None:
        while (left := started + until - time.monotonic()) > 0:
            soak.short_life(min(60, max(left, 10)))

    short_lives(0.3 * seconds)
    memory = soak.live(0.4 * seconds, signal.SIGINT)
    short_lives(seconds)
    for site in soak.sites:
        site.is_open = False
    for _ in range(4):  # a page that was put off may be the only way to another that will be
        soak.live(max(600, seconds), signal.SIGKILL)
    soak.check()

    hits = [site.server.hits for site in soak.sites]
    gaps = [later.time - hit.time for site in hits for hit, later in pairwise(site)]
    print(f"requests: {sum(map(len, hits)):,}; {sum(gap < DELAY for gap in gaps)} came early")
    print("faults:", dict(sum((site.faults for site in soak.sites), Counter())))
    print("lives:", dict(soak.endings))
    twelfths = [memory[(len(memory) - 1) * part // 12] for part in range(1, 13)]
    print(f"MB through a life of {0.4 * minutes:g} minutes:", *(f"{mb:.0f}" for mb in twelfths))
    cores = sum(psutil.Process().cpu_times()[2:4]) / (time.monotonic() - started)
    print(f"the command took {cores:.2f} of a core")
    if soak.complaints:
        print(*soak.complaints, f"The catalog and the logs are in {folder}", sep="\n")
        return 1
    print("The catalog is complete and sound.")
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
