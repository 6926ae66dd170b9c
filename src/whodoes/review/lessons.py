"""The count of "lessons": decisions made since all records were last queued for classifying.

A decision only raises this count, because queueing a million records takes many seconds.
"""

from sqlalchemy import Connection

from whodoes.catalog.properties import get_property, queue_all_for_classifying, set_property

_WAITING = "lessons"


def waiting_lessons(connection: Connection) -> int:
    return int(get_property(connection, _WAITING) or 0)


def add_lesson(connection: Connection) -> None:
    set_property(connection, _WAITING, waiting_lessons(connection) + 1)


def queue_for_lessons(connection: Connection) -> None:
    """If any lesson is waiting, queue every record to be classified again."""
    if waiting_lessons(connection):
        queue_all_for_classifying(connection)
        set_property(connection, _WAITING, 0)
