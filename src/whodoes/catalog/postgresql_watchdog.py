"""Connections to PostgreSQL, with a watchdog that tells a frozen server from a slow query.

TCP cannot: the kernel of a stopped server still acknowledges all that it is sent.
"""

import socket
import threading
import time
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import psycopg
from psycopg.pq import TransactionStatus

SILENT_SECONDS = 20.0
"""When a query has run for this long at most, the server must accept a new connection."""


class Connector:
    """Opens connections to one server, and breaks those that wait for it while it is frozen."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.found_frozen = False
        """Whether the watchdog has broken a connection since the last one was opened."""
        self._parameters = parameters
        self._connections: WeakSet[psycopg.Connection[Any]] = WeakSet()
        self._lock = threading.Lock()
        self._is_watching = False

    def connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(**self._parameters)
        with self._lock:
            self.found_frozen = False
            self._connections.add(connection)
            if not self._is_watching:
                threading.Thread(target=self._watch, name="watchdog", daemon=True).start()
                self._is_watching = True
        return connection

    def _watch(self) -> None:
        """Run for as long as a connection is open."""
        while True:
            waiting = self._waiting()
            time.sleep(SILENT_SECONDS / 2)
            if (waiting := waiting & self._waiting()) and not self._server_answers():
                for connection in waiting & self._waiting():
                    self.found_frozen = True
                    _interrupt(connection)
            with self._lock:
                if all(connection.closed for connection in self._connections):
                    self._is_watching = False
                    return

    def _waiting(self) -> set[psycopg.Connection[Any]]:
        with self._lock:
            active = TransactionStatus.ACTIVE
            return {each for each in self._connections if each.info.transaction_status == active}

    def _server_answers(self) -> bool:
        try:
            psycopg.connect(**self._parameters).close()
        except psycopg.OperationalError as error:  # a refusal, such as "too many clients", counts
            return not isinstance(error, psycopg.errors.ConnectionTimeout)
        return True


def _interrupt(connection: psycopg.Connection[Any]) -> None:
    """Make its query fail. Only the thread that runs the query may close the connection."""
    with (
        suppress(OSError, psycopg.OperationalError),  # it has ended meanwhile
        socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate,
    ):
        duplicate.shutdown(socket.SHUT_RDWR)
