"""Running the real command in a process of its own.

Most of a short command's time goes into imports and models, so where it can, the process is forked
from one that has loaded them.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from functools import cache
from importlib import import_module
from pathlib import Path

from tests.support.waiting import eventually

TIMEOUT = 300


@cache
def _fork_server():
    from multiprocessing import forkserver

    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["tests.support.preload"])
    with chdir(Path(__file__).parents[2]):  # where it finds that module
        forkserver.ensure_running()
    return forks


def run_command(arguments, folder, stdin, env):
    """Libraries read some variables as they are imported, so `env` needs a fresh process."""
    if env or "forkserver" not in multiprocessing.get_all_start_methods():
        return subprocess.run(
            [sys.executable, "-m", "whodoes", *arguments],
            cwd=folder,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
        )
    with closing(Background(arguments, folder, stdin)) as command:
        return command.wait()


class Background:
    """The command in a forked process, which first calls `before`."""

    def __init__(self, arguments, folder, stdin="", before=None):
        self._arguments = list(map(str, arguments))
        self._scratch = tempfile.TemporaryDirectory()
        self._streams = [Path(self._scratch.name, name) for name in ("in", "out", "err")]
        self._streams[0].write_text(stdin, "utf-8")
        given = self._arguments, folder, self._streams, dict(os.environ), before
        self._process = _fork_server().Process(target=_main, args=given)
        self._process.start()
        self.pid = self._process.pid

    def until(self, condition):
        """Return the first true value that `condition` gives while the command runs."""

        def check():
            is_running = self._process.is_alive()
            found = condition()
            assert found or is_running, self.wait()
            return found

        return eventually(check, TIMEOUT)

    def wait(self, seconds=TIMEOUT):
        """Kill it if it has not ended by then."""
        self._process.join(seconds)
        self._process.kill()
        self._process.join()
        output = (x.read_text("utf-8") if x.exists() else "" for x in self._streams[1:])
        return subprocess.CompletedProcess(self._arguments, self._process.exitcode, *output)

    def close(self):
        self.wait(0)
        self._scratch.cleanup()


def set_constants(module, **values):
    """For `before`."""
    for name, value in values.items():
        assert hasattr(import_module(module), name)
        setattr(import_module(module), name, value)


def _main(arguments, folder, streams, environment, before):
    from whodoes.__main__ import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.argv[1:] = arguments
    if before:
        before()
    main()
