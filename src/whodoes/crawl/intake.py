"""From a response to a stored page with its records. Crawls, imports and re-runs share this."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update
from zstandard import decompress

from whodoes.catalog.digests import key_of, name_key, profile_key
from whodoes.catalog.evidence import store_evidence
from whodoes.catalog.forgetting import learn
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.identification import FoundRecord
from whodoes.catalog.pages import compress, pack_links
from whodoes.catalog.redacting import FORGOTTEN_URL, NO_COPY
from whodoes.catalog.schema import hosts, pages, record_keys, replaced_pages, sites, urls
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sightings import (
    PageRef,
    StoredRecords,
    has_only_missed,
    store_page_records,
)
from whodoes.catalog.sql import Now, read, upsert, write
from whodoes.catalog.traces import Traces
from whodoes.classify import Classification, Matcher
from whodoes.crawl.normalise import url_key
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.site_extent import as_tenants_home
from whodoes.crawl.site_names import with_own_website
from whodoes.crawl.states import NOINDEX
from whodoes.crawl.topic import Topic
from whodoes.errors import NOT_BAD_INPUT, FileError, UnavailableError
from whodoes.extract import Extraction, PossibleRecord, extract, load_rules
from whodoes.extract.site.memory import SiteMemory
from whodoes.extract.site.owner import mentions
from whodoes.fetch.headers import next_link, robots_directives
from whodoes.fetch.response import Response
from whodoes.model import LIKELY, Match, Record
from whodoes.text.vectors import Matrix

log = logging.getLogger(__name__)

RANKED = 3
"""How many leaves are remembered for each record, matched or not."""
UNCLASSIFIED = Classification((), ())

_MAX_SITES = 64
_NUMBERED_PAGE = re.compile(
    r"[?&/](?:pg|page[a-z_]{0,7}|pagina|seite|strona|start|offset)[=/-]\d+\b", re.I
)
_READ_FROM_BODY = ("title", "text", "body", "obstacle", "stated_total", "topic", "concept_id")
_STORE = upsert(pages).values(fetched_at=Now())
_STORE = _STORE.on_conflict_do_update(
    index_elements=["id"],
    set_={name: value for name, value in _STORE.excluded.items() if name != "id"},
)
_REPLACED = select(*pages.c["id", "run_id", "fetched_at"]).where(
    pages.c.id == bindparam("page"), pages.c.run_id != bindparam("run")
)
_NOTE_REPLACED = (
    upsert(replaced_pages).from_select(replaced_pages.c.keys(), _REPLACED).on_conflict_do_nothing()
)
_ALIASES = select(urls.c.key).where(urls.c.same_as == bindparam("page"))
_SITE_AND_URL = (
    select(sites.c.name, urls.c.url)
    .select_from(urls.join(hosts).join(sites))
    .where(urls.c.id == bindparam("page"))
)
_LINK = update(pages).where(pages.c.id == bindparam("page"))
_COPY = select(
    *pages.c["title", "text", "body", "content_type", "noindex", "topic", "concept_id"]
).where(pages.c.id == bindparam("page"))


@dataclass(frozen=True, slots=True)
class PreparedPage:
    """A page that is ready to be committed."""

    extraction: Extraction
    finds: Sequence[tuple[PossibleRecord, Classification]]
    nofollow: bool
    row: Mapping[str, Any]
    vector: Matrix | None
    """The meaning of its text, unless its records speak for it."""

    @property
    def records(self) -> list[tuple[Record, Classification]]:
        """The finds that are probably businesses."""
        return [(each.record, answer) for each, answer in self.finds if each.probability >= LIKELY]


class Fetched(NamedTuple):
    response: Response
    site_id: int
    beside: Collection[str] | None = None
    """For a seed or an imported page, which may be a tenant's home: its host's other seeds."""
    extraction: Extraction | None = None
    """What it holds, if that has been read already."""


class Intake:
    """Does the slow work in `read`, so that `store` holds the catalog's lock briefly.

    Unless the matcher is `final`, its matches are provisional and the records stay queued.
    """

    def __init__(
        self,
        settings: CrawlSettings,
        matcher: Matcher,
        topic: Topic,
        forgotten: Forgotten,
        *,
        final: bool,
    ) -> None:
        self.templates: dict[int, Mapping[str, Any] | None] = {}
        self.stored_templates: dict[int, Mapping[str, Any]] = {}
        """Those that need not be written again, unless a commit is rolled back."""
        self.regions: Mapping[int, str] = {}
        """Those of sites, by id, for when the settings name none."""
        self.strict_sites: Collection[int] = ()
        """The ids of those that are read with `strict_noindex`, whatever the settings say."""
        self.topic = topic
        self._settings = settings
        self._rules = load_rules(settings.rules) if settings.rules else ()
        self._matcher = matcher
        self._forgotten = forgotten
        self._site_traces: dict[int, tuple[int, Traces | None]] = {}
        self._final = final

    def read(
        self, response: Response, site_id: int, beside: Collection[str] | None = None
    ) -> PreparedPage | None:
        """Return None for a page that cannot be read: one bad page must not stop a crawl."""
        return self.read_all([Fetched(response, site_id, beside)])[0]

    def read_all(self, fetched: Sequence[Fetched]) -> list[PreparedPage | None]:
        """Read several responses. One call of the matcher for all is quicker."""
        try:
            drafts = [self._draft(*each) for each in fetched]
            finds = [
                (each.record, self._is_known_company(each.record, page))
                for page, (_, its_finds) in zip(fetched, drafts, strict=True)
                for each in its_finds
            ]
            records = [record for record, is_known in finds if not is_known]
            new = iter(self._matcher.classify(records, RANKED) if records else ())
            answers = (UNCLASSIFIED if is_known else next(new) for _, is_known in finds)
            return [self._judged(draft, its, [next(answers) for _ in its]) for draft, its in drafts]
        except NOT_BAD_INPUT:
            raise
        except BaseException as error:  # the panic of a library in Rust is no Exception
            if len(fetched) > 1:
                return [self.read_all([each])[0] for each in fetched]
            url = fetched[0].response.url
            if isinstance(error, FileError | UnavailableError):
                log.warning("Skipped %s: %s", url, error)
            else:
                log.warning("Cannot read %s (%r). Please report this page.", url, error)
            return [None]

    def _is_known_company(self, record: Record, page: Fetched) -> bool:
        """Its further pages are not classified one by one, but together after the crawl."""
        owner = SiteMemory.of(self.templates.get(page.site_id)).company
        return record.kind == "company" and record.name == owner and page.beside is None

    def extract_only(self, response: Response, site_id: int) -> Extraction | None:
        """Extract without classifying, for one of the many views of a page in the browser."""
        try:
            return self._extract(response, site_id)
        except NOT_BAD_INPUT:
            raise
        except BaseException:  # `read_all` reports it, if the view is kept
            return None

    def _extract(self, response: Response, site_id: int, *, is_home: bool = False) -> Extraction:
        return extract(
            response.body,
            response.url,
            content_type=response.headers.get("content-type"),
            region=self._settings.region or self.regions.get(site_id),
            rules=self._rules,
            template=self.templates.get(site_id),
            is_home=is_home,
        )

    def _draft(
        self,
        response: Response,
        site_id: int,
        beside: Collection[str] | None,
        given: Extraction | None,
    ) -> tuple[PreparedPage, Sequence[PossibleRecord]]:
        """Return a reading that lacks all that the ontology decides, and the records for it."""
        content_type = response.headers.get("content-type")
        reading = partial(self._extract, response, site_id)
        extraction = given or reading()
        if extraction.records and not (extraction.next_url or extraction.links):  # a paged API
            extraction = replace(extraction, next_url=next_link(response))
        if beside is not None:
            as_home = partial(reading, is_home=True)
            extraction = as_tenants_home(response.url, extraction, as_home, beside)
        directives = extraction.robots | robots_directives(response)
        noindex = not directives.isdisjoint(("noindex", "none"))
        off_limits = noindex and (self._settings.strict_noindex or site_id in self.strict_sites)
        found = extraction.candidates or [PossibleRecord(each, 1) for each in extraction.records]
        row: dict[str, Any] = {
            "title": extraction.title,
            "content_type": content_type,
            "etag": response.headers.get("etag"),
            "last_modified": response.headers.get("last-modified"),
            "digest": key_of(response.body),
            "noindex": noindex,
            "obstacle": NOINDEX if off_limits else extraction.barrier or extraction.obstacle,
            "stated_total": extraction.stated_total,
            "text": compress(extraction.text.encode(errors="replace")),
            "body": compress(response.body),
        } | (NO_COPY if off_limits else {})
        nofollow = not directives.isdisjoint(("nofollow", "none"))
        return PreparedPage(extraction, (), nofollow, row, None), () if off_limits else found

    def _judged(
        self,
        draft: PreparedPage,
        found: Sequence[PossibleRecord],
        answers: Sequence[Classification],
    ) -> PreparedPage:
        draft = replace(draft, finds=[*zip(found, answers, strict=True)])
        topic, leaf, vector = self.topic.page(draft.extraction, [x for _, x in draft.records])
        row = {**draft.row, "topic": topic, "concept_id": leaf}
        return replace(draft, row=row, vector=vector)

    def store(self, connection: Connection, place: PageRef, reading: PreparedPage) -> StoredRecords:
        """Store a page and its records. Its links follow, once the frontier has numbered them."""
        reading = self._in_context(connection, place, reading)
        row = {"id": place.page_id, "run_id": place.run_id, "links": b"", **reading.row}
        earlier = list(read(connection, _COPY, {"page": place.page_id}))
        if earlier:
            write(connection, _NOTE_REPLACED, {"page": place.page_id, "run": place.run_id})
        write(connection, _STORE, row)
        stored = self._store_records(connection, place, reading)
        if stored.is_stand_in and row["obstacle"] != NOINDEX:  # the copy stays with its records
            copy = dict(zip(_COPY.selected_columns.keys(), earlier[0], strict=True))
            connection.execute(update(pages).where(pages.c.id == place.page_id).values(copy))
        return stored

    def store_again(
        self, connection: Connection, place: PageRef, reading: PreparedPage
    ) -> StoredRecords:
        """Store a new reading of a stored page. What the server said of it stays."""
        if has_only_missed(connection, place.page_id):  # the copy is older than that finding
            return StoredRecords()
        reading = self._in_context(connection, place, reading)
        values = {name: reading.row[name] for name in _READ_FROM_BODY}
        connection.execute(update(pages).where(pages.c.id == place.page_id).values(values))
        return self._store_records(connection, place, reading)

    def _in_context(
        self, connection: Connection, place: PageRef, reading: PreparedPage
    ) -> PreparedPage:
        """Revise a reading by what the catalog knows, and the page alone does not show."""
        reading = _as_listing(connection, place, _as_tenant(connection, place, reading))
        return self._without_forgotten(connection, place, reading)

    def _without_forgotten(
        self, connection: Connection, place: PageRef, reading: PreparedPage
    ) -> PreparedPage:
        """This is asked inside the commit, since `forget` may run beside a crawl."""
        forgotten, site_id = self._forgotten, place.site_id
        forgotten.update(connection)
        if not len(forgotten):
            return reading
        kept, gone = [], []
        for each, answer in reading.finds:
            if forgotten.has_business(each.record, site_id):
                gone.append(each)
            else:
                kept.append((each, answer))
        # A doubtful record's name may be a mere heading, so nothing is concluded from it.
        beside = [each.record for each, _ in kept if each.probability >= LIKELY]
        for record in (each.record for each in gone if each.probability >= LIKELY):
            learn(connection, forgotten, (record, site_id), beside)
        if not forgotten.has_traces:
            return reading

        traces, page, row = self._traces(connection, site_id), reading.extraction, reading.row
        traces.spare(record.name for record in beside)
        links = {url_key(link.url) for link in page.links if traces.in_url(link.url)}
        if links:  # the frontier leaves alone the URLs that it finds known
            known = [{"key": key, "depth": 1, **FORGOTTEN_URL} for key in sorted(links)]
            connection.execute(upsert(urls).on_conflict_do_nothing(), known)
        if (
            gone
            or links
            or traces.in_text(f"{page.title}\n{page.text}")
            or (row["body"] and traces.in_body(decompress(row["body"]), row["content_type"]))
        ):
            row = {**row, **NO_COPY}
            page = replace(page, template=None)  # it may quote the page
        cleaned = [
            (
                found._replace(record=load_record(traces.redacted(dump(found.record)))),
                replace(answer, matched=tuple(_redacted(traces, each) for each in answer.matched)),
            )
            for found, answer in kept
            if found.probability >= LIKELY or not traces.in_text(found.record.name)
        ]
        return replace(reading, extraction=page, finds=cleaned, row=row)

    def _traces(self, connection: Connection, site_id: int) -> Traces:
        count, traces = self._site_traces.get(site_id, (0, None))
        if traces is None or count != len(self._forgotten):
            if len(self._site_traces) >= _MAX_SITES:
                self._site_traces.clear()
            traces = Traces.on_site(connection, self._forgotten, site_id)
            self._site_traces[site_id] = len(self._forgotten), traces
        return traces

    def _store_records(
        self, connection: Connection, place: PageRef, reading: PreparedPage
    ) -> StoredRecords:
        page = reading.extraction.evidence
        finds = [
            FoundRecord(
                record,
                name_key(place.site_id, record),
                _profiles(connection, place, record),
                answer,
                probability,
                is_named=record.kind != "company" or not page or mentions(page, record.name),
            )
            for (record, probability), answer in reading.finds
        ]
        stored = store_page_records(connection, place, finds, final=self._final)
        if stored.is_stand_in:
            return stored
        evidence = page if reading.row["body"] else None
        store_evidence(connection, place.site_id, place.page_id, evidence)
        template = reading.extraction.template
        if template and template != self.stored_templates.get(place.site_id):
            self.templates[place.site_id] = self.stored_templates[place.site_id] = template
            learned = update(sites).where(sites.c.id == place.site_id).values(template=template)
            connection.execute(learned)
        return stored


def _as_tenant(connection: Connection, place: PageRef, reading: PreparedPage) -> PreparedPage:
    """Give the company of a site that is a path that path as its website."""
    if all(each.record.kind != "company" for each, _ in reading.finds):
        return reading
    if not (rows := read(connection, _SITE_AND_URL, {"page": place.page_id})):
        return reading
    [(site, url)] = rows
    found = [
        (each._replace(record=with_own_website(each.record, url, site)), answer)
        for each, answer in reading.finds
    ]
    return replace(reading, finds=found)


def _as_listing(connection: Connection, place: PageRef, reading: PreparedPage) -> PreparedPage:
    """A listing's last page may hold one card, which reads like a profile that no card leads to."""

    def revised(found: PossibleRecord) -> PossibleRecord:
        url = found.record.url or ""
        if found.record.kind != "profile" or not _NUMBERED_PAGE.search(url):
            return found
        linked = record_keys.c.key == profile_key(place.site_id, url_key(url))
        if connection.scalar(select(record_keys.c.record_id).where(linked).limit(1)):
            return found
        return found._replace(record=replace(found.record, kind="card"))

    return replace(reading, finds=[(revised(each), answer) for each, answer in reading.finds])


def _redacted(traces: Traces, match: Match) -> Match:
    return replace(match, evidence=traces.redacted(dict(match.evidence)))


def store_links(connection: Connection, page_id: int, url_ids: Sequence[int]) -> None:
    links = pack_links([url_id for url_id in dict.fromkeys(url_ids) if url_id != page_id])
    write(connection, _LINK, {"page": page_id, "links": links})


def _profiles(connection: Connection, place: PageRef, record: Record) -> tuple[int, ...]:
    """A profile page answers to its own URL, and to those that redirect to it."""
    keys = [url_key(record.profile_url)] if record.profile_url else []
    if record.kind == "profile" and record.url:
        keys += [url_key(record.url), *connection.scalars(_ALIASES, {"page": place.page_id})]
    return tuple(profile_key(place.site_id, key) for key in keys)
