"""A listing as a browser showed it, step by step, with the JSON that it fetched.

A capture is stored as the body of its page, so it can be read again with no browser. It is a line
of JSON that lists the parts, followed by their bytes.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

from whodoes.errors import FileError
from whodoes.extract.barriers import NEARLY_ALL, Barrier
from whodoes.extract.html.controls import Controls
from whodoes.extract.html.records import PageRecords
from whodoes.extract.reader import Extraction, PossibleRecord, RawDocument
from whodoes.model import LIKELY, Record

CAPTURE_TYPE = "application/x-whodoes-capture"


@dataclass(frozen=True, slots=True)
class Capture:
    views: Sequence[bytes]
    """The page at different steps, as HTML in UTF-8."""
    replies: Sequence[tuple[str, bytes]] = ()
    """The address and the JSON of each reply that held businesses."""
    steps: int = 0
    """How many clicks and scrolls brought something new, when the list was last at its longest."""
    barrier: str | None = None

    @property
    def content_type(self) -> str:
        return f"{CAPTURE_TYPE}; charset=utf-8; steps={self.steps}"

    def to_bytes(self) -> bytes:
        parts = [*self.views, *(body for _, body in self.replies)]
        head = {
            "sizes": list(map(len, parts)),
            "replies": [url for url, _ in self.replies],
            "steps": self.steps,
            "barrier": self.barrier,
        }
        return b"".join([json.dumps(head).encode(), b"\n", *parts])

    @classmethod
    def from_bytes(cls, body: bytes) -> Self:
        line, _, rest = body.partition(b"\n")
        try:
            head = json.loads(line)
            ends = list(accumulate(head["sizes"]))
            parts = [rest[start:end] for start, end in zip([0, *ends], ends, strict=False)]
            views = len(parts) - len(head["replies"])
            replies = list(zip(head["replies"], parts[views:], strict=True))
            return cls([parts[0], *parts[1:views]], replies, head["steps"], head["barrier"])
        except (ValueError, LookupError, TypeError) as error:
            raise FileError("The stored copy of a rendered page is damaged.") from error


def steps_in(content_type: str | None) -> int:
    """Return the steps of a stored capture, without reading its body."""
    kind, _, steps = (content_type or "").partition("; charset=utf-8; steps=")
    return int(steps) if kind == CAPTURE_TYPE and steps.isdecimal() else 0


def read_capture(document: RawDocument, read: Callable[[RawDocument], Extraction]) -> Extraction:
    """Read each part with `read`, and join them as one page that shows each business once."""
    capture = Capture.from_bytes(document.body)
    views, template = [], document.template
    for body in capture.views:
        view = replace(document, body=body, content_type="text/html; charset=utf-8")
        views.append(read(replace(view, template=template)))
        template = views[-1].template
    replies = [
        read(RawDocument(body, url, "application/json", document.region or _region(views)))
        for url, body in capture.replies
    ]
    main = max(views, key=lambda view: len(view.records)) if views[-1].records else views[-1]
    candidates = _joined(main, views, replies, document.url)
    records = tuple(each.revised for each in candidates if each.probability >= LIKELY)
    onward = [view for view in views[-1 if capture.steps else 0 :] if view.controls.links_on]
    onward = onward or ([] if capture.steps else replies[-1:])
    totals = [x.stated_total for x in (*views, *replies) if (x.stated_total or 0) >= len(records)]
    total = max(filter(None, totals), default=None)
    return replace(
        main,
        text=" ".join(dict.fromkeys(each.text for each in (*views, *replies))),
        links=tuple({link.url: link for each in views for link in each.links}.values()),
        searches=tuple({link.url: link for each in views for link in each.searches}.values()),
        records=records,
        candidates=tuple(candidates),
        next_url=onward[0].next_url if onward else None,
        robots=frozenset().union(*(view.robots for view in views)),
        redirect_url=views[-1].redirect_url,
        stated_total=total,
        obstacle=None if records else main.obstacle,
        barrier=capture.barrier or _barrier_left(main, len(records), total),
        controls=Controls(),
        template=template,
    )


def _barrier_left(view: Extraction, found: int, total: int | None) -> str | None:
    """The controls of a view have been used, but its forms may still hide something."""
    if view.barrier not in (None, Barrier.SCRIPT, Barrier.UNKNOWN):
        return view.barrier
    is_short = not view.controls.links_on and found < NEARLY_ALL * (total or 0)
    return Barrier.UNKNOWN if is_short else None


def _region(views: Sequence[Extraction]) -> str | None:
    """JSON does not say which country its phones are in, but its page may."""
    return next((view.regions[0] for view in reversed(views) if view.regions), None)


def _joined(
    main: Extraction, views: Sequence[Extraction], replies: Sequence[Extraction], url: str
) -> list[PossibleRecord]:
    found = [each for view in views for each in view.candidates if each.record.kind != "company"]
    is_listing = any(each.record.kind == "card" and each.probability >= LIKELY for each in found)

    def as_entry(record: Record) -> Record:
        """A last step may show one business, which reads like a profile."""
        return replace(record, kind="card", url=url)

    joined = PageRecords()
    probabilities: list[float] = []

    def add(record: Record, probability: float) -> None:
        joined.add(record)
        probabilities.extend([probability] * (len(joined.records) - len(probabilities)))

    for record, probability in found:
        if probability >= LIKELY:
            add(as_entry(record) if is_listing else record, probability)
    shown = len(joined.records)
    for reply in replies:
        for record in map(as_entry, reply.records):
            if not (shown and joined.complete(record, loosely=True)):
                add(record, record.probability)
    for record, probability in found:
        if probability < LIKELY:
            add(record, probability)
    own = [each for each in main.candidates if each.record.kind == "company"]
    return [*map(PossibleRecord, joined.records, probabilities), *own]
