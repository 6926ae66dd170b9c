"""A job's process: `python -m whodoes.background BOARD ID`, with the work on standard input."""

import pickle
import signal
import sys
import traceback
from pathlib import Path


def main() -> None:
    order = sys.stdin.buffer.read()  # before the slow imports: the server is waiting
    from whodoes.background.board import Board
    from whodoes.background.reporting import Reporter
    from whodoes.background.tables import JobState
    from whodoes.errors import WhodoesError

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    job_id = int(sys.argv[2])
    with Board(Path(sys.argv[1])) as board:
        reporter = Reporter(board, job_id)
        try:
            with reporter.posting():
                result = pickle.loads(order)(reporter)
            board.end(job_id, JobState.DONE, result=result)
        except KeyboardInterrupt:
            board.end(job_id, JobState.STOPPED)
        except WhodoesError as error:
            board.end(job_id, JobState.FAILED, error=str(error))
        except Exception as error:
            traceback.print_exc()
            board.end(job_id, JobState.FAILED, error=_unforeseen(error, board.path))


def _unforeseen(error: Exception, board: Path) -> str:
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Close other programs, and start the job again."
    return (
        f"The job met a fault in whodoes ({type(error).__name__}). Nothing that it had stored is "
        f"lost. The details are in {board.with_suffix('.log').name} on the server."
    )


if __name__ == "__main__":
    main()
