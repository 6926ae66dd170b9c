"""A first look at a page's columns. Few could be listings, and only those are read card by card."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.layout import HEADINGS
from whodoes.extract.html.listing.columns import Column, Name, sortedness
from whodoes.extract.html.listing.surroundings import Surroundings
from whodoes.extract.lexicon import NOTHING, Topics
from whodoes.extract.models import Features
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.websites import is_filed, outside_url

MAX_COLUMNS = 15
"""How many columns are weighed on one page."""

_NAMES, _LINES = 12, 15
"""How many of a column's names are looked at, and how many lines after each."""
_NAMES_WEIGHED = 4
_TELLING = PLACED | {"phone", "email", "web", "price", "date"}
_AFTER_A_NAME = {
    "phones": frozenset({"phone"}),
    "addresses": LOCATED,
    "places": frozenset({"place", "road"}),
    "rated or open": frozenset({"rating", "hours"}),
    "dates": frozenset({"date", "post"}),
    "other things": frozenset({"price", "date", "goods", "property", "job", "post", "role"}),
}


@lru_cache(maxsize=5_000)
def _features_of(cues: Topics) -> list[str]:
    return [name for name, wanted in _AFTER_A_NAME.items() if not cues.isdisjoint(wanted)]


class ScreenedColumn(NamedTuple):
    column: Column
    features: Features

    @property
    def is_repeated(self) -> bool:
        return len(self.column.names) > 3


class ColumnScreen:
    """Computes the features that need only the cues of lines, and no cards."""

    def __init__(self, context: PageContext, surroundings: Surroundings) -> None:
        self._context, self._page, self._surroundings = context, context.page, surroundings
        self._texts = [line.text for line in self._page.lines]

    def likeliest(self, columns: Iterable[Column]) -> list[ScreenedColumn]:
        """Return the long columns, and those that stand close before telling lines."""
        ranked = sorted(map(self._promise, columns), key=itemgetter(0), reverse=True)
        return [self._screened(*each[1:]) for each in ranked[:MAX_COLUMNS]]

    def _promise(self, column: Column) -> tuple[float, Column, list[range], list[Topics]]:
        lines = [name.line for name in column.names[:_NAMES]]
        ends = [*(line.index for line in lines[1:]), len(self._texts)]
        spans = [
            range(line.index, min(end, line.index + _LINES))
            for line, end in zip(lines, ends, strict=True)
        ]
        cues = [NOTHING.union(*map(cues_of, self._texts[x.start : x.stop])) for x in spans]
        marks = sum(
            (not after.isdisjoint(_TELLING))
            + (not cues_of(line.text).isdisjoint(("legal", "trade")))
            + 1.3 * (line.block.tag in HEADINGS)
            for line, after in zip(lines, cues, strict=True)
        )
        promise = column.purity * math.log(column.size + 3) * (0.4 + marks / len(lines))
        return promise, column, spans, cues

    def _screened(self, column: Column, spans: list[range], after: list[Topics]) -> ScreenedColumn:
        names = column.names[:_NAMES]
        features: dict[str, float] = defaultdict(float)
        for cues in after:
            for feature in _features_of(cues):
                features[feature] += 1 / len(names)
        weighed = [*zip(names, spans, strict=True)][:: math.ceil(len(names) / _NAMES_WEIGHED)]
        for name, span in weighed:
            for feature, value in self._of_name(name, span).items():
                if value:
                    features[feature] += value / len(weighed)
        distinct = len({name.text for name in column.names})
        lines = sum(map(len, spans[:-1])) * len(column.names) // max(len(spans) - 1, 1)
        features |= {
            "many": min(1, math.log(max(distinct - 1, 1), 9)),
            "very many": min(1, max(math.log(distinct / 6, 5), 0)),
            "pure": column.purity,
            "alphabetical": sortedness(name.text for name in names),
            "fills the page": min(lines / (len(self._page.main) + 1), 1),
            "structured data": len(self._context.declared.businesses) > 1,
            **self._surroundings.of(names[0].line.index, names[0].line),
        }
        return ScreenedColumn(column, features)

    def _of_name(self, name: Name, span: range) -> Features:
        line, cues = name.line, cues_of(name.text)
        at = bisect_left(self._links_out, span.start)
        return {
            "like names": self._context.models.name.probability(name.text),
            "legal forms": "legal" in cues,
            "phrases": "prose" in cues or name.text[0].islower(),
            "headings": line.block.tag in HEADINGS,
            "pictures": line.pictured,
            "beside the content": line.zone != "main",
            "numbered": line.text[0].isdigit() and not name.text[0].isdigit(),
            "bare links": line.link is not None and len(span) == 1,
            "called businesses": is_filed(self._page.target(line.link) or "///"),
            "links out": at < len(self._links_out) and self._links_out[at] in span,
        }

    @cached_property
    def _links_out(self) -> list[int]:
        """The lines with a link to a phone, a mailbox or another business's site."""
        page = self._page
        return [
            link.start
            for link in page.anchors
            if (href := link.get("href")).startswith(("tel:", "mailto:"))
            or (("//" in href or "?" in href) and outside_url(page, link))
        ]
