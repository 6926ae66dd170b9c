"""Named JSON values that belong to the whole catalog."""

from typing import Any

from sqlalchemy import Connection, select

from whodoes.catalog.dialect import upsert
from whodoes.catalog.schema import properties


def get_property(connection: Connection, name: str) -> Any:
    return connection.scalar(select(properties.c.value).where(properties.c.name == name))


def set_property(connection: Connection, name: str, value: Any) -> None:
    statement = upsert(properties).values(name=name, value=value)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["name"], set_={"value": value})
    )
