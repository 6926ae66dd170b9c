"""The work that follows fetching. Its queues are in the catalog, so it resumes after a kill."""

import logging

from sqlalchemy import ColumnElement, Connection, select, update
from zstandard import decompress

from whodoes.catalog import Catalog
from whodoes.catalog.change_log import complete_changes, log_new_records, watch_matches
from whodoes.catalog.entries import count_where
from whodoes.catalog.providers import update_providers
from whodoes.catalog.runs import chain_of
from whodoes.catalog.schema import pages, records, runs, urls
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.classify import learn_descriptions
from whodoes.crawl.pagerank import rank_pages
from whodoes.crawl.topic import Topic
from whodoes.errors import FileError
from whodoes.extract import extract
from whodoes.pipeline.judging import judge_sites
from whodoes.pipeline.matching import Matching
from whodoes.pipeline.progress import OnProgress, Progress
from whodoes.pipeline.settling import settle
from whodoes.review.learned import recent_records, relearn
from whodoes.search.index import update_index

log = logging.getLogger(__name__)

BATCH = 100


def run_stages(catalog: Catalog, matching: Matching, run_id: int, on_progress: OnProgress) -> None:
    settle(catalog, run_id)
    judge_sites(catalog, run_id)
    classify(catalog, matching, on_progress)
    if _learn(catalog, matching, run_id):
        with catalog.reading() as connection:
            matching = matching.with_learning(connection)
        classify(catalog, matching, on_progress)
    update_providers(catalog)
    if matching.llm:
        from whodoes.pipeline.second_opinion import ask_second_opinion

        ask_second_opinion(catalog, matching, matching.llm, run_id, on_progress)
    _log_outcomes(catalog, run_id)
    classify_pages(catalog, matching)
    rank_pages(catalog)
    update_index(catalog)


def _log_outcomes(catalog: Catalog, run_id: int) -> None:
    with catalog.writing() as connection:
        settings = connection.execute(select(runs.c.settings).where(runs.c.id == run_id))
        if settings.scalar_one().get("refresh"):
            for key in chain_of(connection, run_id):
                log_new_records(connection, key)
        complete_changes(connection)


def classify(
    catalog: Catalog, matching: Matching, on_progress: OnProgress, *share: ColumnElement[bool]
) -> None:
    """Give the queued records, or a share, their final matches in the order they were found."""
    waiting = select(*records.c["id", "revision", "fields"]).where(records.c.to_classify, *share)
    with catalog.reading() as connection:
        done, total = 0, count_where(connection, records.c.to_classify)
    if not total:
        return
    final = matching.classifier(catalog)
    while True:
        with catalog.reading() as connection:
            rows = connection.execute(waiting.order_by(records.c.id).limit(final.batch)).all()
        if not rows:
            return
        on_progress(Progress("classifying", done=done, total=max(total, done + len(rows))))
        answers = final.classify({row.id: load_record(row.fields) for row in rows})
        with catalog.writing() as connection:
            matching.check(connection)
            same = _revisions(connection, [row.id for row in rows])
            pairs = zip(rows, answers, strict=True)
            final.store(connection, {r.id: a for r, a in pairs if same.get(r.id) == r.revision})
        done += len(rows)


def classify_pages(catalog: Catalog, matching: Matching) -> None:
    """Read the stored pages whose topic a change of ontology has wiped."""
    topic = Topic(matching.ontology)
    waiting = select(*pages.c["id", "body", "content_type"], urls.c.url).join(urls)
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
            answers = matching.provisional.classify(page.records, 1) if page.records else []
            found[row.id] = topic.page(page, answers)
        with catalog.writing() as connection:
            matching.check(connection)
            for page_id, (score, leaf, _) in found.items():
                values = {"topic": score, "concept_id": leaf}
                connection.execute(update(pages).where(pages.c.id == page_id).values(values))
        after = rows[-1].id


def _revisions(connection: Connection, ids: list[int]) -> dict[int, int]:
    query = select(records.c.id, records.c.revision).where(records.c.id.in_(ids))
    return {row.id: row.revision for row in connection.execute(query)}


def _learn(catalog: Catalog, matching: Matching, run_id: int) -> bool:
    """Learn descriptions from what is new, and queue the recent records that use a changed one."""
    if not matching.type.calibrated:
        return False
    with catalog.reading() as connection:
        if not count_where(connection, records.c.to_index):
            return False
        recent = list(recent_records(connection))
    found = learn_descriptions(matching.ontology, recent)
    with catalog.writing() as connection:
        phrases = [phrase.casefold() for phrase in relearn(connection, found)]
        texts = {key: (record.description or "").casefold() for key, record, _ in recent}
        users = [key for key, text in texts.items() if any(phrase in text for phrase in phrases)]
        watch_matches(connection, run_id, users)
        using = among(records.c.id, users)
        connection.execute(update(records).where(using).values(to_classify=True))
    return bool(users)
