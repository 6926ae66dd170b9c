"""Reading only a sample of a site's posts and translations, as long as they tell nothing new.

This never applies to a directory: its members may be published as posts, or in one language only.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from urllib.parse import unquote

from whodoes.crawl.site_names import segments_of
from whodoes.crawl.tasks import Task
from whodoes.extract import Extraction
from whodoes.extract.lexicon import LISTINGS, PAGE, Topics
from whodoes.extract.site.memory import SiteMemory
from whodoes.urls import is_language

COMPANY_POSTS, OTHER_POSTS = 5, 20
"""So many posts in a row may tell nothing new, on a company's site and on any other."""
TRANSLATED_PAGES = 3
"""The same for each language of a company's site, other than that of its start page."""

_POSTS = re.compile(
    r"""/(?: blogs? | posts? | articles? | news | press(?:-releases?)? | insights | tags?
        | archives? | authors? | aktuelles | neuigkeiten | nachrichten | actualit[eé]s | notizie
        | not[ií]cias | nieuws | nyheter | aktualno[sś]ci | novosti | haberler | berita
        ) /+ [^/]
      | /(?:19|20)\d\d/[01]\d/ | [?&](?:p|tag|m|author)=""",
    re.VERBOSE | re.IGNORECASE,
)
# Only on a company's site. Elsewhere so many words may be a member's name and town.
_HEADLINE = re.compile(r"/(?:[^\W_]+-){6}[^/?]+(?:/|/index\.html?)?$")
_LANGUAGE_PARAMETER = re.compile(r"[?&](?:lang|language|locale|hl)=([\w-]{2,5})(?:&|$)")
_ALWAYS_READ = LISTINGS | {"contact", "imprint", "offices"}
_MAX_LANGUAGES = 50


@dataclass
class Sample:
    """How much of a host's posts and translations has been read."""

    is_off: bool = False
    """Whether the host lists businesses, or the user has asked for its posts."""
    is_company: bool = False
    posts: int = 0
    """How many in a row told nothing new."""
    language: str | None = None
    """That of the start page."""
    pages: dict[str, int] = field(default_factory=dict)
    """How many were read under each of the URLs' marks of a language; under "" without one."""
    translated: dict[str, int] = field(default_factory=dict)
    """For each mark, how many pages in a row told nothing new."""

    @classmethod
    def load(cls, stored: str | None) -> "Sample":
        return cls(**json.loads(stored)) if stored else cls()

    def dump(self) -> str:
        return json.dumps(asdict(self))

    def observe(self, task: Task, page: Extraction, *, is_on_topic: bool, adds: bool) -> None:
        """Count a page. `adds` says that it gave a new business or a new contact."""
        self.is_company = self.is_company or bool(SiteMemory.of(page.template).company)
        lists = any(record.kind != "company" for record in page.records)
        is_post = self._is_post(task.url)
        if lists or (is_post and not task.depth):
            self.is_off = True
        if task.digest is not None:  # a revisit says nothing about unseen pages
            return
        if is_post:
            self.posts = 0 if adds or (is_on_topic and not self.is_company) else self.posts + 1
        mark = _language_mark(task.url)
        language = page.evidence.company.language if page.evidence else None
        if not task.depth:
            self.language = self.language or language
        if mark in self.pages or len(self.pages) < _MAX_LANGUAGES:
            self.pages[mark] = self.pages.get(mark, 0) + 1
            if mark and self.language and language not in (None, self.language):
                self.translated[mark] = 0 if adds else self.translated.get(mark, 0) + 1

    def is_enough_for(self, task: Task) -> bool:
        """Whether so many pages like this one have told nothing new that it can be skipped."""
        if self.is_off or task.kind != "page" or not task.depth:
            return False
        most, mark = COMPANY_POSTS if self.is_company else OTHER_POSTS, _language_mark(task.url)
        if self.posts >= most and self._is_post(task.url):
            return LISTINGS.isdisjoint(_topics(task))
        return (
            self.is_company
            and self.translated.get(mark, 0) >= TRANSLATED_PAGES
            # A start page may only offer the languages, and then one of them is read whole.
            and self.pages[mark] < max(self.pages.values())
            and _ALWAYS_READ.isdisjoint(_topics(task))
        )

    def _is_post(self, url: str) -> bool:
        path = unquote(f"/{url.split('/', 3)[3]}")
        return bool(_POSTS.search(path) or (self.is_company and _HEADLINE.search(path)))


def _topics(task: Task) -> Topics:
    return PAGE(f"{unquote(task.url.split('/', 3)[3])} | {task.anchor}")


def _language_mark(url: str) -> str:
    if found := _LANGUAGE_PARAMETER.search(url):
        return found[1].lower()
    return next(filter(is_language, segments_of(url)[:1]), "")
