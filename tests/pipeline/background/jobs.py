"""Work for a job's process, which must be able to import it."""

import logging
import time

from whodoes.errors import FileError
from whodoes.pipeline.progress import Progress


def idle(reporter):
    reporter.progress(Progress("classifying", done=3, total=9))
    logging.getLogger("whodoes.tests").warning("Taking %s.", "long")
    while True:
        time.sleep(0.02)


def refuse(reporter):
    raise FileError("The file is empty. Give another.")


def crash(reporter):
    raise KeyError("a secret")


def answer_when_told(path, reporter):
    while not path.exists():
        time.sleep(0.02)
    return {"answer": 42}
