"""What is known of a page before its records are read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from whodoes.extract.html.data.structured import Declared
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Line
from whodoes.extract.html.single.owner import owner_of
from whodoes.extract.html.template import Knowledge
from whodoes.extract.lexicon import TEXT
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.labels import Labels
from whodoes.urls import site_of

MAX_LINES = 1_500
"""How much of a page is read for one business."""
_OTHER_DIRECTORY = re.compile(
    r"(?i)\b(?!business|member|company|trade|the)\w+ directory|chamber|browse"
)


@dataclass
class PageContext:
    page: Document
    labels: Labels
    regions: Sequence[str]
    declared: Declared
    known: Knowledge

    @cached_property
    def owner(self) -> tuple[str, str] | None:
        """The name of the site's owner, and where it was found."""
        if self.known.company:
            return self.known.company, "the site's other pages"
        return owner_of(self.page, self.declared.businesses)

    @cached_property
    def in_directory(self) -> bool:
        """Whether the site calls itself a directory, links to its own, or speaks like one."""
        page = self.page
        if self.known.is_directory or self.known.company:
            return self.known.is_directory
        headline = page.headline.text if page.headline else ""
        if "directory" in TEXT(f"{page.title} | {self.owner and self.owner[0]} | {headline}"):
            return True
        said = [line for line in page.lines[:MAX_LINES] if "directory" in cues_of(line.text)]
        return len({line.text for line in said}) > 1 or any(map(self._leads_to_listings, said))

    def _leads_to_listings(self, line: Line) -> bool:
        """Whether a line links to this site's listings, and not to its staff or its products."""
        url = self.page.target(line.link)
        is_inside = url is not None and site_of(url) == self.page.site
        is_of_others = _OTHER_DIRECTORY.search(line.text) is not None
        return is_inside and len(line.text) < 30 and not is_of_others
