"""Running the real command in a process of its own.

Most of a short command's time goes into imports and models, so where it can, the process is forked
from one that has loaded them.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import cache
from pathlib import Path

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
    forks = _fork_server()
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin, "utf-8")
        process = forks.Process(target=_main, args=(arguments, folder, streams, dict(os.environ)))
        process.start()
        process.join(TIMEOUT)
        process.kill()
        process.join()
        output = (stream.read_text("utf-8") for stream in streams[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def _main(arguments, folder, streams, environment):
    from whodoes.__main__ import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.argv[1:] = arguments
    main()
