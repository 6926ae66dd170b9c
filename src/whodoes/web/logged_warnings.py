"""Collecting the warnings that a request causes, to show them on its page."""

import logging
import threading

from whodoes.errors import worded_log
from whodoes.web.wording import web_wording


class LoggedWarnings(logging.Handler):
    """Within its block, it adds the warnings that this thread logs to a list."""

    def __enter__(self) -> list[str]:
        self._thread = threading.get_ident()
        self._warnings: list[str] = []
        self.setLevel(logging.WARNING)
        logging.getLogger("whodoes").addHandler(self)
        return self._warnings

    def __exit__(self, *_: object) -> None:
        logging.getLogger("whodoes").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._warnings.append(worded_log(record, web_wording))
