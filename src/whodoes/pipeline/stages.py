"""The work that follows fetching. Its queues are in the catalog, so it resumes after a kill."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from sqlalchemy import ColumnElement, Connection, exists, select, update
from zstandard import decompress

from whodoes.catalog import Catalog
from whodoes.catalog.change_log import complete_changes, log_new_records, watch_matches
from whodoes.catalog.entries import count_where, is_live, is_unclassified
from whodoes.catalog.positions import (
    count_unlocated,
    locate_records,
    queue_siblings,
    update_positions,
)
from whodoes.catalog.providers import update_providers
from whodoes.catalog.records import revisions_of
from whodoes.catalog.runs import chain_of
from whodoes.catalog.schema import pages, records, runs, sightings, urls
from whodoes.catalog.serialization import load_record
from whodoes.catalog.shares import Share
from whodoes.catalog.sql import among
from whodoes.classify import learn_descriptions
from whodoes.crawl.pagerank import rank_pages
from whodoes.crawl.topic import Topic
from whodoes.errors import FileError, UnavailableError
from whodoes.extract import extract
from whodoes.model import Match, Record
from whodoes.pipeline.judging import count_unjudged, judge_sites, queue_run_sites
from whodoes.pipeline.matching import Matching
from whodoes.pipeline.process_tuning import release_memory
from whodoes.pipeline.progress import OnProgress, Progress
from whodoes.pipeline.settling import (
    begin_settling,
    count_unsettled,
    rebuild_departed,
    settle_sites,
)
from whodoes.review.learned import recent_records, relearn
from whodoes.search.index import update_index

log = logging.getLogger(__name__)

BATCH = 100
_MANY_RECORDS = 20_000
"""With more new records, what a stage leaves in memory is worth freeing before the next."""


SharedStage = Literal["settle", "judge", "classify", "classify listed", "locate"]
"""The stages that are slow enough for workers to divide."""
ShareOut = Callable[[SharedStage, Matching], None]
"""Has a job's workers do what they can of a stage. Its caller does the rest."""

_QUEUES = {
    "classify": is_unclassified,
    # A company's record is left out, since judging its site is about to change it.
    "classify listed": records.c.to_classify
    & is_live
    & ~exists().where(sightings.c.record_id == records.c.id, sightings.c.kind == "company"),
}


def run_stages(
    catalog: Catalog,
    matching: Matching,
    run_id: int,
    on_progress: OnProgress,
    share_out: ShareOut = lambda *_: None,
) -> None:
    with catalog.reading() as connection:
        is_large = count_where(connection, records.c.to_index) > _MANY_RECORDS

    def free_memory(*, matchers: bool = False) -> None:
        if is_large:
            if matchers:
                matching.unload()
            release_memory()

    _settle(catalog, matching, run_id, share_out)
    _judge(catalog, matching, run_id, share_out)
    free_memory()
    share_out("classify", matching)
    classify(catalog, matching, on_progress)
    if _learn(catalog, matching, run_id):
        free_memory(matchers=True)
        with catalog.reading() as connection:
            matching = matching.with_learning(connection)
        share_out("classify", matching)
        classify(catalog, matching, on_progress)
    update_providers(catalog)
    if matching.llm:
        from whodoes.pipeline.second_opinion import ask_second_opinion

        ask_second_opinion(catalog, matching, matching.llm, run_id, on_progress)
    _log_outcomes(catalog, run_id)
    classify_pages(catalog, matching)
    free_memory(matchers=True)
    rank_pages(catalog)
    _locate(catalog, matching, share_out)
    update_index(catalog)


def backlog(connection: Connection, run_id: int, stage: SharedStage) -> int:
    """Count the sites or the records that wait for a stage."""
    if stage == "settle":
        return count_unsettled(connection, run_id)
    if stage == "judge":
        return count_unjudged(connection)
    if stage == "locate":
        return count_unlocated(connection)
    return count_where(connection, _QUEUES[stage])


def work_on(
    catalog: Catalog,
    stage: SharedStage,
    share: Share,
    run_id: int,
    matching: Callable[[], Matching],
) -> Iterator[object]:
    """Do one worker's share of a stage. It yields after each step, and may be stopped there."""
    if stage == "settle":
        return settle_sites(catalog, run_id, share)
    if stage == "judge":
        return judge_sites(catalog, run_id, share)
    if stage == "locate":
        return locate_records(catalog, share)
    return _classified(catalog, matching(), _QUEUES[stage] & share.has(records.c.id))


def _settle(catalog: Catalog, matching: Matching, run_id: int, share_out: ShareOut) -> None:
    begin_settling(catalog, run_id)
    if not catalog.path:  # it holds its lock throughout, and on SQLite writers take turns
        share_out("settle", matching)
    for _ in settle_sites(catalog, run_id):
        pass
    rebuild_departed(catalog, run_id)


def _judge(catalog: Catalog, matching: Matching, run_id: int, share_out: ShareOut) -> None:
    queue_run_sites(catalog, run_id)
    share_out("judge", matching)
    for _ in judge_sites(catalog, run_id):
        pass


def _locate(catalog: Catalog, matching: Matching, share_out: ShareOut) -> None:
    queue_siblings(catalog)
    with suppress(UnavailableError):  # `update_index` meets it too, and warns
        share_out("locate", matching)
        update_positions(catalog)


def _log_outcomes(catalog: Catalog, run_id: int) -> None:
    with catalog.writing() as connection:
        settings = connection.execute(select(runs.c.settings).where(runs.c.id == run_id))
        if settings.scalar_one().get("refresh"):
            for key in chain_of(connection, run_id):
                log_new_records(connection, key)
        complete_changes(connection)


def classify(
    catalog: Catalog, matching: Matching, on_progress: OnProgress, stage: SharedStage = "classify"
) -> None:
    """Give the queued records their final matches, in the order in which they were found."""
    with catalog.reading() as connection:
        done, total = 0, count_where(connection, _QUEUES[stage])
    if not total:
        return
    on_progress(Progress("classifying", total=total))
    for count in _classified(catalog, matching, _QUEUES[stage]):
        if (done := done + count) < total:
            on_progress(Progress("classifying", done=done, total=total))


def _classified(catalog: Catalog, matching: Matching, chosen: ColumnElement[bool]) -> Iterator[int]:
    """Classify records until none is chosen. Yield the size of each batch once it is stored."""
    final, start = matching.classifier(catalog), 0
    waiting = select(*records.c["id", "revision", "fields"]).where(chosen)
    waiting = waiting.order_by(records.c.id).limit(final.batch)
    while True:
        with catalog.reading() as connection:
            # Going on from the last batch passes over what others leave in the queue only once.
            rows = connection.execute(waiting.where(records.c.id >= start)).all()
            if not (rows := rows or connection.execute(waiting).all()):
                return
        answers = final.classify({row.id: load_record(row.fields) for row in rows})
        with catalog.writing() as connection:
            matching.check(connection)
            same = revisions_of(connection, [row.id for row in rows])
            pairs = zip(rows, answers, strict=True)
            final.store(connection, {r.id: a for r, a in pairs if same.get(r.id) == r.revision})
        start = rows[0].id
        yield len(rows)


def classify_pages(catalog: Catalog, matching: Matching) -> None:
    """Read the stored pages whose topic a change of ontology has wiped."""
    topic = Topic(matching.ontology)
    waiting = select(*pages.c["id", "body", "content_type"], *urls.c["url", "depth"]).join(urls)
    waiting = waiting.where(pages.c.topic.is_(None), pages.c.body.is_not(None))
    after = 0
    while True:
        with catalog.reading() as connection:
            query = waiting.where(pages.c.id > after).order_by(pages.c.id).limit(BATCH)
            if not (rows := connection.execute(query).all()):
                return
        found = {}
        for row in rows:
            try:
                page = extract(decompress(row.body), row.url, content_type=row.content_type)
            except FileError as error:  # its reader may have been uninstalled
                log.warning("Skipped %s: %s", row.url, error)
                continue
            # As in a crawl, a company's further pages are judged by their text.
            found_here = [x for x in page.records if x.kind != "company" or not row.depth]
            answers = matching.provisional.classify(found_here, 1) if found_here else []
            found[row.id] = topic.page(page, answers)
        with catalog.writing() as connection:
            matching.check(connection)
            for page_id, (score, leaf, _) in found.items():
                values = {"topic": score, "concept_id": leaf}
                connection.execute(update(pages).where(pages.c.id == page_id).values(values))
        after = rows[-1].id


def _learn(catalog: Catalog, matching: Matching, run_id: int) -> bool:
    """Learn descriptions from what is new, and queue the recent records that use a changed one."""
    if not matching.type.calibrated:
        return False
    texts: dict[int, str] = {}

    def recent(connection: Connection) -> Iterator[tuple[int, Record, Sequence[Match]]]:
        for key, record, matches in recent_records(connection):
            texts[key] = (record.description or "").casefold()
            yield key, record, matches

    with catalog.reading() as connection:
        if not count_where(connection, records.c.to_index):
            return False
        found = learn_descriptions(matching.ontology, recent(connection))
    with catalog.writing() as connection:
        phrases = [phrase.casefold() for phrase in relearn(connection, found)]
        users = [key for key, text in texts.items() if any(phrase in text for phrase in phrases)]
        watch_matches(connection, run_id, users)
        using = among(records.c.id, users)
        connection.execute(update(records).where(using).values(to_classify=True))
    return bool(users)
