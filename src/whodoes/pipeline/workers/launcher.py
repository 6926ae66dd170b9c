"""Starting a Python process that runs one task. Workers and background jobs both begin here.

The task arrives on standard input, so that no password shows in the list of processes.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import IO, Any


def start_process(
    *, preload: str | None = None, log: IO[bytes] | None = None
) -> "subprocess.Popen[bytes]":
    """Start a process that imports `preload`, then waits for its `packed` task.

    With a `log`, all its output goes there. Otherwise its standard output is a pipe.
    """
    # Ctrl-C in the terminal, or closing it, must reach only the parent.
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        no_window = subprocess.CREATE_NO_WINDOW if log else 0
        detached = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | no_window}
    return subprocess.Popen(
        # -P keeps the working folder off the module path.
        [sys.executable, "-P", "-m", "whodoes.pipeline.workers", *filter(None, [preload])],
        stdin=subprocess.PIPE,
        stdout=log or subprocess.PIPE,
        stderr=log,
        env={"OMP_NUM_THREADS": "1", **os.environ},
        **detached,
    )


def packed(task: Callable[[], object]) -> bytes:
    """Return what to write to the process. It gets our module path, to import the task from."""
    return pickle.dumps((sys.path, pickle.dumps(task)))
