"""A connection that tells a frozen PostgreSQL server from a slow query.

TCP cannot: the kernel of a stopped server still acknowledges all that it is sent.
"""

import time
from typing import Any, Self, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout

T = TypeVar("T")

SILENT_SECONDS = 20.0
"""After this long without a word, the server must show that it still takes calls."""


class WatchedConnection(psycopg.Connection[Any]):
    _parameters: dict[str, Any]

    @classmethod
    def open(cls, parameters: dict[str, Any]) -> Self:
        connection = cls.connect(**parameters)
        connection._parameters = parameters
        return connection

    def wait(self, gen: PQGen[T], *args: Any, **options: Any) -> T:
        try:
            return super().wait(self._watched(gen), *args, **options)
        except ConnectionTimeout:
            self.close()
            raise psycopg.OperationalError("the server has stopped answering") from None

    def _watched(self, exchange: PQGen[T]) -> PQGen[T]:
        """psycopg resumes an exchange ten times a second, also when nothing has come."""
        heard_at = time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                if ready := (yield wanted):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > SILENT_SECONDS:
                    self._call_again()
                    heard_at = time.monotonic()
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _call_again(self) -> None:
        try:
            psycopg.connect(**self._parameters).close()
        except ConnectionTimeout:
            raise
        except psycopg.OperationalError:
            pass  # a refusal, such as "too many clients", is an answer
