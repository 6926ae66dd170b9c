"""Reading fetched pages in the clerk's thread, together if several are waiting."""

from collections import deque
from dataclasses import dataclass

from whodoes.crawl.clerk import Clerk
from whodoes.crawl.intake import Intake, Reading
from whodoes.fetch.response import Response

_TOGETHER = 8
"""The matcher takes a quarter less for each record when it gets those of this many pages."""


@dataclass(slots=True)
class _Ticket:
    response: Response
    site_id: int
    reading: Reading | None = None
    is_done: bool = False


class Reader:
    """No page waits for company: each turn takes only those that have come meanwhile."""

    def __init__(self, clerk: Clerk, intake: Intake) -> None:
        self._clerk = clerk
        self.intake = intake
        self._waiting: deque[_Ticket] = deque()

    async def read(self, response: Response, site_id: int) -> Reading | None:
        self._waiting.append(ticket := _Ticket(response, site_id))
        await self._clerk.run(self._serve, ticket)
        return ticket.reading

    def _serve(self, ticket: _Ticket) -> None:
        while not ticket.is_done:
            batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), _TOGETHER))]
            readings = self.intake.read_all([(each.response, each.site_id) for each in batch])
            for each, reading in zip(batch, readings, strict=True):
                each.reading, each.is_done = reading, True
