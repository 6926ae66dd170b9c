"""Starting a job's process."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from whodoes.background.board import Board, Kind
from whodoes.background.reporting import Reporter
from whodoes.background.tables import JobState

Work = Callable[[Reporter], Any]
"""It must survive pickling, and return what JSON can hold."""


def launch(
    board: Board, kind: Kind, title: str, user: str, work: Work, run_id: int | None = None
) -> int:
    """Start the work in a new process, and return its job's id at once."""
    order = pickle.dumps(work)
    job_id = board.add(kind, title, user, run_id)
    # -P keeps the folder that the server was started in off the module path.
    command = [sys.executable, "-P", "-m", "whodoes.background", str(board.path), str(job_id)]
    try:
        with board.path.with_suffix(".log").open("ab") as log:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env={"OMP_NUM_THREADS": "1", **os.environ},
                **_detached(),
            )
    except OSError as error:
        board.end(job_id, JobState.FAILED, error=f"No process could be started: {error.strerror}.")
        return job_id
    board.hand_over(job_id, process.pid)
    threading.Thread(target=process.wait, daemon=True).start()  # or it would stay a zombie
    # Through a pipe, since a catalog's address may hold a password.
    assert process.stdin
    with suppress(OSError), process.stdin as pipe:  # if it died at once, the board will say so
        pipe.write(order)
    return job_id


def _detached() -> dict[str, Any]:
    """Neither Ctrl-C in the server's terminal nor closing it may reach the job."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}
