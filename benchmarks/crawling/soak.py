"""A long crawl with network faults and kills.

The real command crawls loopback sites that fail in seeded ways. It is ended at seeded moments and
started again; one run takes two fifths of the time, to show its memory. Then the sites stop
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

from benchmarks.common import parser
from benchmarks.crawling.faulty_site import TIMEOUT, FaultyDirectory

SITES, DELAY = 8, 0.6
EXIT_TIMEOUT = 60
"""The seconds in which a command that was told to end, and its workers, must be gone."""

_PYTHON_STARTS = 0.3  # before this, Ctrl-C reaches the interpreter and not the command

_MUST_BE_EMPTY = {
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
        self.problems = []
        self._folder = folder
        self._chance = random.Random(seed)

    def short_run(self, most: float) -> None:
        """Some runs stop fetching early, so that their end falls in the stages."""
        chance = self._chance
        seconds = chance.uniform(_PYTHON_STARTS, chance.choice((most / 6, most, most)))
        options = ["--workers", str(chance.choice((1, 1, 2)))]
        if chance.random() < 0.4:
            options += ["--max-time", f"{seconds / 2:.1f}"]
        self.run(seconds, chance.choice((signal.SIGKILL, signal.SIGINT)), *options)

    def run(self, seconds: float, ending: signal.Signals, *options: str) -> list[float]:
        """Run the command for at most so long. Return its megabytes, second by second."""
        command = [sys.executable, "-m", "whodoes", "crawl", *(s.seed_url for s in self.sites)]
        command += ["--ontology", "transport", "--matcher", "fast", "--db", str(self.db)]
        command += ["--delay", str(DELAY), "--timeout", str(TIMEOUT), *options]
        log = self._folder / f"run-{self.endings.total() + 1}.log"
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
            self.problems.append(f"{log.name}: status {process.returncode}, ended {how}")
        print(f"{log.stem}: {len(memory)} s, ended {how}", *options, file=sys.stderr)
        return memory

    def _end(self, process: psutil.Popen, ending: signal.Signals, log: Path) -> None:
        family = [process, *process.children()]
        process.send_signal(ending)
        give_up_at = time.monotonic() + EXIT_TIMEOUT
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            process.wait(EXIT_TIMEOUT)
        while (living := list(filter(_is_alive, family))) and time.monotonic() < give_up_at:
            time.sleep(0.1)
        for straggler in living:
            self.problems.append(f"{log.name}: a process outlived {ending.name}")
            straggler.kill()

    def check(self) -> None:
        with closing(sqlite3.connect(self.db)) as catalog:
            found = {what: catalog.execute(q).fetchall() for what, q in _MUST_BE_EMPTY.items()}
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
        self.problems += [f"{len(bad)} {what}: {bad[:3]}" for what, bad in found.items() if bad]


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main(minutes: float, seed: int) -> int:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job hands down "ignore"
    folder, seconds = Path(tempfile.mkdtemp(prefix="whodoes-soak-")), 60 * minutes
    soak, started = Soak(folder, seed), time.monotonic()

    def short_runs(until: float) -> None:
        while (left := started + until - time.monotonic()) > 0:
            soak.short_run(min(60, max(left, 10)))

    short_runs(0.3 * seconds)
    memory = soak.run(0.4 * seconds, signal.SIGINT)
    short_runs(seconds)
    for site in soak.sites:
        site.is_open = False
    for _ in range(4):  # a page that was put off may be the only way to another that will be
        soak.run(max(600, seconds), signal.SIGKILL)
    soak.check()

    hits = [site.server.hits for site in soak.sites]
    gaps = [later.time - hit.time for site in hits for hit, later in pairwise(site)]
    print(f"requests: {sum(map(len, hits)):,}; {sum(gap < DELAY for gap in gaps)} came early")
    print("faults:", dict(sum((site.faults for site in soak.sites), Counter())))
    print("runs:", dict(soak.endings))
    twelfths = [memory[(len(memory) - 1) * part // 12] for part in range(1, 13)]
    print(f"MB through a run of {0.4 * minutes:g} minutes:", *(f"{mb:.0f}" for mb in twelfths))
    cores = sum(psutil.Process().cpu_times()[2:4]) / (time.monotonic() - started)
    print(f"the command took {cores:.2f} of a core")
    if soak.problems:
        print(*soak.problems, f"The catalog and the logs are in {folder}", sep="\n")
        return 1
    print("The catalog is complete and sound.")
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument(
        "minutes",
        nargs="?",
        type=float,
        default=30,
        help="how long to crawl (default: %(default)s)",
    )
    command.add_argument(
        "seed",
        nargs="?",
        type=int,
        default=1,
        help="chooses the faults and the kills (default: %(default)s)",
    )
    sys.exit(main(**vars(command.parse_args())))
