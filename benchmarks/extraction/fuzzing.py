"""Feed changed inputs to the parsers, each for some CPU seconds and under a cap on memory.

It reports any exception but the project's own, a process that ends, a hang, a large use of memory,
and time that grows faster than the input. One input for each kind of finding is saved. For Linux.
"""

import logging
import mmap
import os
import random
import re
import resource
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from benchmarks.common import parser
from benchmarks.extraction.fuzzing_samples import Target, targets
from whodoes import WhodoesError

MEMORY_CAP = 2**30
"""Of address space, beyond what the loaded libraries take."""
MUCH_MEMORY = 200 * 2**20
HANG, SLOW = 4.0, 0.25
"""In CPU seconds."""
REPEATED_LENGTH = 24_000

_NUMBERS = (
    "0",
    "-1",
    "1e999",
    "nan",
    "٣",
    "²",
    "1.2.3",
    "65535",
    "1048576",
    "2147483647",
    "9" * 30,
)
_ODD = [
    text.encode()
    for text in (
        *(*_NUMBERS, "9" * 5000, *" \t\n\r\0\"'\\/<>[]{}(),;:.|=&%@#*+-_$", "", "İ", "ß", "\u202e"),
        *("null", "true", "[]", "{}", "[[]]", '[{"a":[]}]', '""', "\\ud800", "&#0;", "http://["),
        *("<p>\u200b</p>", "\u200b"),
    )
]
_TOKENS = [re.compile(x) for x in (rb"\d+", rb"\w+", rb'"[^"]*"', rb"<[^<>]*>", rb".*\n", rb"\W")]


class Interrupted(KeyboardInterrupt):
    """Of a kind that the readers let through."""


def changed(data: bytes, donor: bytes, draw: random.Random) -> bytes:
    start, end = _span(data, draw)
    match draw.randrange(6):
        case 0:
            new = donor[slice(*_span(donor, draw))]
        case 1:
            new = data[start:end] + draw.choice(_ODD)
        case 2:
            new = draw.choice(_NUMBERS).encode()
        case 3:  # keeps the offsets of a binary format
            start = draw.randrange(len(data) + 1)
            new = draw.choice((b"\0", b"\xff", b"\xff\xff\xff\x7f", draw.randbytes(1)))
            end = start + len(new)
        case _:
            new = draw.choice(_ODD)
    return data[:start] + new + data[end:]


def _span(data: bytes, draw: random.Random) -> tuple[int, int]:
    at = draw.randrange(len(data) + 1)
    if draw.random() < 0.8 and (token := draw.choice(_TOKENS).search(data, at)):
        return token.span()
    return at, at + draw.choice((1, 2, 3, 8, 40))


class Trial:
    def __init__(self, name: str, target: Target, folder: Path) -> None:
        self.name, self.target, self.folder = name, target, folder
        self.input = folder / "input"
        self._where = ""

    def attempt(self, draw: random.Random) -> None:
        data, pack = draw.choice(self.target.samples)
        for _ in range(draw.choice((1, 1, 2, 4))):
            data = changed(data, draw.choice(self.target.samples).data, draw)
        start, end = _span(data, draw)
        piece = data[start:end] or b" "
        times = REPEATED_LENGTH // len(piece) if draw.random() < 0.04 else 0
        seconds = self._timed(pack(data[:start] + piece * times + data[start:]))
        if times and SLOW < seconds < HANG:
            where, whole = self._where, self.input.read_bytes()
            if seconds > 9 * self._timed(pack(data[:start] + piece * (times // 4) + data[start:])):
                self.input.write_bytes(whole)
                self.report("super-linear", where, f"{seconds:.1f} s for {piece[:40]!r}")

    def _timed(self, data: bytes) -> float:
        self.input.write_bytes(data)
        start, peak = time.process_time(), _peak()

        def look(_, frame):
            self._where = _place(traceback.extract_stack(frame))
            if time.process_time() - start > HANG:
                raise Interrupted

        signal.signal(signal.SIGPROF, look)
        signal.setitimer(signal.ITIMER_PROF, SLOW / 2, HANG)
        # Python cannot interrupt a library's loop, so the system ends that.
        resource.setrlimit(resource.RLIMIT_CPU, (int(start + 3 * HANG), resource.RLIM_INFINITY))
        signal.alarm(90)
        try:
            self.target.read(self.input)
        except WhodoesError as error:
            if isinstance(error.__cause__, MemoryError):
                self.report("memory", _place(traceback.extract_tb(error.__cause__.__traceback__)))
        except Interrupted:
            self.report("hang", self._where)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            where = _place(traceback.extract_tb(error.__traceback__))
            self.report(type(error).__name__, where, str(error)[:80])
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if _peak() - peak > MUCH_MEMORY:
            self.report("memory", self._where)
        return time.process_time() - start

    def report(self, kind: str, where: str, note: str = "") -> None:
        if not (saved := self.folder / f"{self.name}-{kind}-{where}").exists():
            saved.write_bytes(self.input.read_bytes())
            print(f"  {saved.name} {note}", flush=True)


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _place(stack: traceback.StackSummary) -> str:
    ours = [frame for frame in stack if "/whodoes/" in frame.filename] or stack
    return f"{Path(ours[-1].filename).stem}-{ours[-1].lineno}"


def fuzz(trial: Trial, seconds: float, seed: int) -> tuple[int, float]:
    """Return the number of inputs and their CPU time. A process that ends is started again."""
    count, used = memoryview(mmap.mmap(-1, 8)).cast("q"), 0.0
    for data, pack in trial.target.samples:  # loads what is loaded only once
        trial.input.write_bytes(pack(data))
        with suppress(WhodoesError):
            trial.target.read(trial.input)
    while used < seconds:
        if not (child := os.fork()):
            loaded = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
            resource.setrlimit(resource.RLIMIT_AS, (loaded + MEMORY_CAP,) * 2)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            while used + time.process_time() < seconds:
                count[0] += 1
                trial.attempt(random.Random(f"{seed} {count[0]}"))
            os._exit(0)
        _, status, usage = os.wait4(child, 0)
        used += usage.ru_utime + usage.ru_stime
        if status:
            trial.report("ended", f"status-{status}")
    return count[0], used


def main() -> None:
    options = parser(__doc__)
    options.add_argument("folder", type=Path, help="where the inputs of findings are saved")
    options.add_argument("parsers", nargs="*", help="all by default")
    options.add_argument("--seconds", type=float, default=10, help="for each parser")
    options.add_argument("--seed", type=int, default=0)
    given = options.parse_args()
    given.folder.mkdir(exist_ok=True)
    logging.disable()
    every, inputs, seconds = targets(given.folder), 0, 0.0
    if unknown := set(given.parsers) - every.keys():
        sys.exit(f"There is no parser {min(unknown)}. Choose from: {', '.join(every)}.")
    for name in given.parsers or every:
        count, used = fuzz(Trial(name, every[name], given.folder), given.seconds, given.seed)
        inputs, seconds = inputs + count, seconds + used
        print(f"{name}: {count:,} inputs", flush=True)
    print(f"{inputs:,} inputs in {seconds:.0f} CPU seconds")


if __name__ == "__main__":
    main()
