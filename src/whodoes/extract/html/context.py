"""What is known of a page before its records are read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from whodoes.extract.html.data.structured import Declared
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Line
from whodoes.extract.html.qualifying import Qualifiers
from whodoes.extract.html.single.owner import owner_mentions
from whodoes.extract.lexicon import NOTHING, PAGE, TEXT, Topics, words
from whodoes.extract.models import Models
from whodoes.extract.site.evidence import NameMention
from whodoes.extract.site.owner import Owner, choose_owner
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.entries import FieldLine, entries_of
from whodoes.extract.values.labels import Labels
from whodoes.extract.values.names import core, spells
from whodoes.extract.values.websites import is_filed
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
    models: Models
    _entries: dict[Line, list[FieldLine]] = field(default_factory=dict)
    _naming: dict[str, bool] = field(default_factory=dict)

    def entries_of(self, lines: Iterable[Line]) -> list[FieldLine]:
        """Return the fields of lines that are in no card. Each reading of the page asks again."""
        entries = []
        for line in lines:
            if (found := self._entries.get(line)) is None:
                found = self._entries[line] = entries_of((line,), self.labels)
            entries += found
        return entries

    @cached_property
    def qualifiers(self) -> Qualifiers:
        return Qualifiers(self.page, self.regions)

    @cached_property
    def mentions(self) -> list[NameMention]:
        """The names that may be that of the site's owner."""
        return owner_mentions(self.page, self.declared.businesses)

    @cached_property
    def likeliest_owner(self) -> Owner:
        return choose_owner([self.mentions], self.models)

    @property
    def owner(self) -> str:
        """The likeliest of them, going by this page alone."""
        return self.likeliest_owner.name

    @property
    def is_owner_plain(self) -> bool:
        """Whether it is named as the site's, and not only as the subject of this page."""
        return self.likeliest_owner.is_plain

    def names_the_owner(self, text: str) -> bool:
        if text not in self._naming:
            self._naming[text] = self._names_the_owner(text)
        return self._naming[text]

    def _names_the_owner(self, text: str) -> bool:
        owner = core(self.owner) if self.is_owner_plain else ""
        is_named = len(owner) > 5 and spells(text[:1_000], owner)
        initials = "".join(word[0] for word in words(text[:100]))
        is_named = is_named or (len(initials) > 2 and initials == self.page.site.partition(".")[0])
        return is_named or self.page.is_mentioned_in(text)

    @cached_property
    def topics(self) -> Topics:
        """The page's topics, unless they are only words of the name that it is filed under."""
        path = self.page.path.partition("?")[0].rstrip("/")
        last = words(path.rpartition("/")[2])
        is_an_entry = is_filed(f"///{path}") and (len(last) > 2 or not PAGE.of_words(last))
        return NOTHING if is_an_entry else self.page.topics

    @cached_property
    def menu(self) -> Topics:
        """The topics of the page's first and last short links."""
        linked = [x.text for x in self.page.lines[:MAX_LINES] if x.link and len(x.text) < 30]
        return NOTHING.union(*map(PAGE, linked[:40] + linked[-20:]))

    @cached_property
    def leads_back(self) -> bool:
        """Whether a link leads back to a list, as one does from an entry of it."""
        return any("back" in PAGE(x.text[:60]) for x in self.page.lines[:MAX_LINES] if x.link)

    @cached_property
    def in_directory(self) -> bool:
        """Whether the site calls itself a directory, links to its own, or speaks like one."""
        page = self.page
        headline = page.headline.text if page.headline else ""
        if "directory" in TEXT(f"{page.title} | {self.owner} | {headline}"):
            return True
        said = [line for line in page.lines[:MAX_LINES] if "directory" in cues_of(line.text)]
        return len({line.text for line in said}) > 1 or any(map(self._leads_to_listings, said))

    def _leads_to_listings(self, line: Line) -> bool:
        """Whether a line links to this site's listings, and not to its staff or its products."""
        url = self.page.target(line.link)
        is_inside = url is not None and site_of(url) == self.page.site
        is_of_others = _OTHER_DIRECTORY.search(line.text) is not None
        return is_inside and len(line.text) < 30 and not is_of_others
