"""One cache of compiled SQL for all the engines of a process.

Every opening of a catalog makes an engine, which would otherwise compile each statement again.
"""

from typing import Any

from sqlalchemy import Dialect

_MAX_STATEMENTS = 2_000


class StatementCache(dict[Any, Any]):
    """For the execution option `compiled_cache`. A full cache is cleared.

    SQLAlchemy's keys hold the engine's own dialect object. All our engines are set up alike, so
    the database's name and version stand in for it.
    """

    def get(self, key: Any, default: Any = None, /) -> Any:
        return super().get(_shared(key), default)

    def __setitem__(self, key: Any, compiled: Any) -> None:
        if len(self) >= _MAX_STATEMENTS:
            self.clear()
        super().__setitem__(_shared(key), compiled)


def _shared(key: tuple[object, ...]) -> tuple[object, ...]:
    return tuple(
        (part.name, part.server_version_info) if isinstance(part, Dialect) else part for part in key
    )
