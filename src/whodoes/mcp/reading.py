"""The tools that only read. Their docstrings are what the assistant is told."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import Field

from whodoes.catalog import Entry
from whodoes.catalog.changes import runs_since
from whodoes.catalog.entries import count_where, is_live
from whodoes.catalog.providers import Provider, read_provider
from whodoes.catalog.providers.provenance import Source, trace
from whodoes.catalog.schema import records
from whodoes.crawl.unread import unread_sites
from whodoes.export.changes import chosen_changes
from whodoes.export.columns import shortened, summary_source
from whodoes.export.exporter import timestamp
from whodoes.mcp.answers import answer
from whodoes.mcp.session import Session
from whodoes.model import FIELDS, Concept, Match, Record
from whodoes.ontology import built_in_names
from whodoes.ontology.loading import find_concept
from whodoes.pipeline.status import read_status
from whodoes.review.history import Event, last_step, read_history
from whodoes.search import Results
from whodoes.web.actions.search import SearchQuery
from whodoes.web.inputs import Id, Name, Text

MAX_RESULTS, MAX_CONCEPTS, MAX_OFFSET = 25, 100, 10_000

Answer = dict[str, Any]
Limit = Annotated[int, Field(ge=1, le=MAX_RESULTS, description="The most results to return.")]
Offset = Annotated[int, Field(ge=0, le=MAX_OFFSET, description="How many results to skip.")]

_BRIEF = (
    *("id", "name", "address", "locality", "country", "phones", "emails", "website"),
    *("distance_km", "position_precision", "position_credit", "certifications", "note"),
    "site_check",
)


class Search(SearchQuery):
    by: Literal["provider", "record"] = "provider"
    """A provider is one business. A record is one entry on one site."""
    limit: Limit = 10
    offset: Offset = 0


def status(session: Session) -> Answer:
    """Say what the catalog holds: its ontology, its counts, its commonest services and sites."""
    with session.catalog.reading() as connection:
        found = read_status(connection)
    largest = sorted(found.sites, key=lambda site: -site.records)[:MAX_RESULTS]
    return answer(
        {
            "ontology": found.ontology,
            "top_concepts": [{"label": label, "records": n} for label, n in found.top_concepts],
            "largest_sites": [{"site": site.name, "records": site.records} for site in largest],
        },
        records=found.records,
        matched=found.matched,
        sites=len(found.sites),
        built_in_ontologies=list(built_in_names()),
        changes_allowed=session.settings.allow_changes,
    )


def search(session: Session, asked: Search) -> Answer:
    """Find businesses by service, name, place, phone, email or website, the best first.

    With filters and no query, list all that pass. get_provider gives the evidence for a result.
    """
    find = session.searcher.providers if asked.by == "provider" else session.searcher.records
    results: Results[Any] = find(
        asked.q, asked.filters, limit=asked.limit + 1, offset=asked.offset, counts=True
    )
    with session.catalog.reading() as connection:
        waiting = count_where(connection, is_live & (records.c.to_index | records.c.to_locate))
    counts = {
        "total_providers": results.providers,
        "doubtful_left_out": 0 if asked.filters.include_doubtful else results.doubtful,
        "left_out_with_no_position": results.unplaced,
        "not_yet_searchable": waiting,
    }
    expansion = results.expansion
    return answer(
        {
            "results": [
                in_brief(hit.found) | {"snippet": hit.snippet.text}
                for hit in results.hits[: asked.limit]
            ],
            "query": {"read_as": expansion.corrections, "not_in_catalog": expansion.missing},
        },
        total_records=results.total,
        **{name: count for name, count in counts.items() if count},
        next_offset=asked.offset + asked.limit if results.hits[asked.limit :] else None,
    )


def get_provider(
    session: Session,
    id: Annotated[Id, Field(description="Of the provider, or of any of its records.")],  # noqa: A002
) -> Answer:
    """Read one business: each fact and service with its evidence and source, and its history."""
    with session.catalog.reading() as connection:
        provider = read_provider(connection, id)
        traced = trace(connection, provider)
        events, _ = read_history(connection, provider.id, limit=10)
        latest = last_step(connection)
    facts = {
        FIELDS[name].key: [{"value": x.value, "sources": _sources(x.sources)} for x in found]
        for name, found in traced.fields.items()
    }
    services = [
        {"id": x.id, "label": x.label, "score": round(x.score, 2), "evidence": x.evidence}
        | {"sources": _sources(x.sources)}
        for x in traced.concepts
    ]
    whole = provider.to_json()
    others = {name: whole[name] for name in ("branches", "sources", "note", "shortlisted")}
    about = {"id": provider.id, "name": provider.name, "concepts": services, "facts": facts}
    return answer(
        {"provider": about | others | {"history": list(map(step_of, events))}},
        probability_of_business=round(provider.record.probability, 2),
        vanished=traced.vanished,
        latest_step=latest,
    )


def browse_concepts(
    session: Session,
    parent: Annotated[Name | None, Field(description="An id or a label.")] = None,
    words: Annotated[Name, Field(description="Words in a label, a synonym or an id.")] = "",
    offset: Offset = 0,
) -> Answer:
    """List the categories at the top or below a parent, or find them by words at any depth.

    Each has the number of its records. Only a leaf can be a business's service.
    """
    ontology = session.ontology()
    top = find_concept(ontology, parent) if parent else None
    found = list(ontology.children(top.id) if top else ontology.roots)
    if wanted := words.casefold().split():
        scope = ontology.descendants(top.id) if top else ontology
        texts = ((c, " ".join((c.id, c.label, *c.alt_labels)).casefold()) for c in scope)
        found = [concept for concept, text in texts if all(word in text for word in wanted)]
    facets = session.searcher.records("", limit=0, counts=True).counts
    sizes = {value.value: value.records for value in (facets.concepts if facets else ())}

    def brief(concept: Concept) -> Answer:
        below = len(ontology.children(concept.id))
        size = {"records": sizes.get(concept.id, 0), "children": below, "is_leaf": not below}
        return {"id": concept.id, "label": concept.label, **size}

    data: Answer = {"concepts": list(map(brief, found[offset : offset + MAX_CONCEPTS]))}
    if top:
        above = [{"id": c.id, "label": c.label} for c in ontology.parents(top.id)]
        texts_of = {"definition": top.definition, "synonyms": top.alt_labels, "parents": above}
        data["parent"] = brief(top) | texts_of
    following = offset + MAX_CONCEPTS
    return answer(data, total=len(found), next_offset=following if found[following:] else None)


def list_changes(
    session: Session,
    since: Annotated[
        date | None, Field(description="YYYY-MM-DD, in UTC. By default, the latest crawl.")
    ] = None,
    all: Annotated[bool, Field(description="Include records that match no category.")] = False,  # noqa: A002
    limit: Limit = MAX_RESULTS,
    offset: Offset = 0,
) -> Answer:
    """List the records that are new, changed or vanished, with their old and new values."""
    start = datetime.combine(since, time(), UTC).timestamp() if since else None
    with session.catalog.reading() as connection:
        run_ids = runs_since(connection, start)
        changes = chosen_changes(connection, run_ids, unmatched=all)
        found = list(islice(changes, offset, offset + limit + 1))
        unread = list(map(str, unread_sites(connection, run_ids)))
    shown = [
        {name: x.to_json()[name] for name in ("change", "list", "changed")} | in_brief(x.entry)
        for x in found[:limit]
    ]
    data = {"changes": shown, "sites_not_fully_checked": tuple(unread)}
    return answer(data, next_offset=offset + limit if found[limit:] else None)


def classify_text(
    session: Session,
    text: Annotated[Text, Field(min_length=1, description="What a business says that it does.")],
    ontology: Annotated[
        Name | None, Field(description="A built-in ontology, in place of the catalog's.")
    ] = None,
) -> Answer:
    """Say which categories a text belongs to, the main activity first. Nothing is stored."""
    [found] = session.matcher(ontology).classify([Record("", descriptions=(text,))])

    def explained(match: Match) -> Answer:
        return match.to_json() | {"evidence": match.evidence}

    nearest = [match.to_json() for match in found.ranked if match not in found.matched]
    return answer({"concepts": list(map(explained, found.matched)), "nearest_others": nearest})


def in_brief(item: Entry | Provider) -> Answer:
    whole = item.to_json()
    brief = {name: whole.get(name) for name in (*_BRIEF, "site", "provider_id", "licences")}
    return brief | {
        "about": shortened(summary_source(item.record)),
        "concepts": [match.to_json() for match in item.matches],
        "branches": len(whole.get("branches", ())) if whole.get("branches", ())[1:] else None,
        **{name: True for name in ("shortlisted", "closed") if whole.get(name)},
    }


def step_of(event: Event) -> Answer:
    whole = asdict(event)
    names = ("author", "summary", "before", "after", "undone_by")
    return {"step": event.id, "at": timestamp(event.made_at), **{x: whole[x] for x in names}}


def _sources(sources: Sequence[Source]) -> list[Answer]:
    def told(one: Source) -> Answer:
        how = "decided" if one.how == "person" else one.how
        at = one.recorded_at and timestamp(one.recorded_at)
        return {"url": one.url, "how": how, "by": one.author, "at": at}

    return list(map(told, sources))


TOOLS = (status, search, get_provider, browse_concepts, list_changes, classify_text)
