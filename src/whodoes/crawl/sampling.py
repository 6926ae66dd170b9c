"""Reading only a sample of a site's posts and translations, as long as they tell nothing new.

This never applies to a directory: its members may be published as posts, or in one language only.
"""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Connection, exists, select, update

from whodoes.catalog.schema import courses, hosts, site_kinds, urls
from whodoes.crawl.frontier import requeue
from whodoes.crawl.site_names import segments_of
from whodoes.crawl.states import Refusal
from whodoes.crawl.tasks import Task
from whodoes.extract import Extraction
from whodoes.extract.lexicon import LISTINGS, PAGE, Topics
from whodoes.extract.site.memory import SiteMemory
from whodoes.urls import is_language

COMPANY_POSTS, OTHER_POSTS = 5, 10
"""So many posts in a row may tell nothing new, on a company's site and on any other."""
TRANSLATED_PAGES = 3
"""The same for each language of a company's site, other than that of its start page."""

_POSTS = re.compile(
    r"""/(?: blogs? | posts? | articles? | news | press(?:-releases?)? | insights | tags?
        | archives? | authors? | aktuelles | neuigkeiten | nachrichten | actualit[eé]s | notizie
        | not[ií]cias | nieuws | nyheter | aktualno[sś]ci | novosti | haberler | berita
        ) /+ [^/]
      | /(?:19|20)\d\d/[01]\d/ | [?&](?:p=\d|m=\d|tag=|author=)""",
    re.VERBOSE | re.IGNORECASE,
)
# Only on a company's site. Elsewhere so many words may be a member's name and town.
_HEADLINE = re.compile(r"/(?:[^\W_]+-){6}[^/?]+(?:/|/index\.html?)?$")
# Uploads are filed by year and month too, and one of them may be a list of members.
_FILE = re.compile(r"\.(?:pdf|xlsx?|ods|[ct]sv|vcf|km[lz]|(?:geo)?json|parquet|pbf)(?:\?|$)", re.I)
_LANGUAGE_PARAMETER = re.compile(r"[?&](?:lang|language|locale|hl)=([\w-]{2,5})(?:&|$)")
_ALWAYS_READ = LISTINGS | {"contact", "imprint", "offices"}
_OWN_TOPICS = _ALWAYS_READ | {"about", "services"}
_MENU_ITEM = 25
"""The longest anchor that names a page's topic. A longer one is a headline."""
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
        return json.dumps(vars(self))

    def observe(self, task: Task, page: Extraction, *, is_on_topic: bool, adds: bool) -> None:
        """Count a page. `adds` says that it gave a new business or a new contact."""
        memory = SiteMemory.of(page.template)
        self.is_company = self.is_company or bool(memory.company)
        lists = memory.is_directory or any(record.kind != "company" for record in page.records)
        is_post = self._is_post(task.url)
        if lists or (not task.depth and (is_post or _POSTS.search(f"/{_path(task.url)}/first"))):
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
        if _FILE.search(task.url):
            return False
        most, mark = COMPANY_POSTS if self.is_company else OTHER_POSTS, _language_mark(task.url)
        if self.posts >= most and self._is_post(task.url):
            return LISTINGS.isdisjoint(_topics(task)) and not _is_own_page(task)
        return (
            self.is_company
            and self.translated.get(mark, 0) >= TRANSLATED_PAGES
            # A start page may only offer the languages, and then one of them is read whole.
            and self.pages[mark] < max(self.pages.values())
            and _ALWAYS_READ.isdisjoint(_topics(task))
        )

    def _is_post(self, url: str) -> bool:
        path = f"/{_path(url)}"
        return bool(_POSTS.search(path) or (self.is_company and _HEADLINE.search(path)))


def reopen(connection: Connection, chosen: ColumnElement[bool], *, refresh: bool) -> None:
    """Prepare the samples of the `chosen` hosts for another run.

    A site may have been judged a directory since. A refresh takes a sample of the new posts.
    """
    is_directory = exists().where(
        site_kinds.c.site_id == hosts.c.site_id, site_kinds.c.kind.in_(("directory", "both"))
    )
    query = select(courses.c.host_id, courses.c.sample, is_directory).join_from(courses, hosts)
    for host_id, stored, lists in connection.execute(query.where(chosen)).all():
        if (sample := Sample.load(stored)).is_off or not (lists or (refresh and sample.posts)):
            continue
        sample.is_off, sample.posts = bool(lists), 0
        its_row = update(courses).where(courses.c.host_id == host_id)
        connection.execute(its_row.values(sample=sample.dump()))
        if lists:
            requeue_skipped(connection, host_id)


def requeue_skipped(connection: Connection, host_id: int) -> None:
    requeue(connection, urls.c.host_id == host_id, urls.c.cause == Refusal.SAMPLED)


def _path(url: str) -> str:
    return unquote(url.split("/", 3)[3])


def _topics(task: Task) -> Topics:
    return PAGE(f"{_path(task.url)} | {task.anchor}")


def _is_own_page(task: Task) -> bool:
    """Whether a menu item or a folder says that a page with a post's URL is about the company."""
    if len(task.anchor) <= _MENU_ITEM and not _OWN_TOPICS.isdisjoint(PAGE(task.anchor)):
        return True
    path = f"/{_path(task.url)}"
    folders = path.rstrip("/").rpartition("/")[0]
    return not _POSTS.search(path) and not _OWN_TOPICS.isdisjoint(PAGE(folders))


def _language_mark(url: str) -> str:
    if found := _LANGUAGE_PARAMETER.search(url):
        return found[1].lower()
    return next(filter(is_language, segments_of(url)[:1]), "")
