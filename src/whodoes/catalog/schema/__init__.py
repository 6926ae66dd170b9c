"""The tables. Times are seconds since 1970. There are no triggers, and nothing cascades."""

from whodoes.catalog.schema.businesses import (
    blocks,
    changes,
    positions,
    record_keys,
    records,
    sightings,
)
from whodoes.catalog.schema.classification import (
    concepts,
    matches,
    next_answers,
    ontologies,
    opinions,
)
from whodoes.catalog.schema.columns import metadata
from whodoes.catalog.schema.files import imports, list_rows
from whodoes.catalog.schema.frontier import (
    boundaries,
    courses,
    hosts,
    is_queued,
    is_start,
    pages,
    replaced_pages,
    robots,
    sites,
    unread_pages,
    urls,
    was_requested,
)
from whodoes.catalog.schema.general import catalog_format, properties, runs
from whodoes.catalog.schema.judgments import page_evidence, site_kinds
from whodoes.catalog.schema.people import (
    decisions,
    forgotten,
    history,
    learned_descriptions,
    overruled_matches,
    overruled_records,
)
from whodoes.catalog.schema.search import (
    cluster_members,
    clusters,
    indexed_pages,
    qualifications,
    shards,
)
from whodoes.catalog.schema.teams import agents, awards, contracts, messages, understanding

__all__ = [
    "FORMAT",
    "agents",
    "awards",
    "blocks",
    "boundaries",
    "catalog_format",
    "changes",
    "cluster_members",
    "clusters",
    "concepts",
    "contracts",
    "courses",
    "decisions",
    "forgotten",
    "history",
    "hosts",
    "imports",
    "indexed_pages",
    "is_queued",
    "is_start",
    "learned_descriptions",
    "list_rows",
    "matches",
    "messages",
    "metadata",
    "next_answers",
    "ontologies",
    "opinions",
    "overruled_matches",
    "overruled_records",
    "page_evidence",
    "pages",
    "positions",
    "properties",
    "qualifications",
    "record_keys",
    "records",
    "replaced_pages",
    "robots",
    "runs",
    "shards",
    "sightings",
    "site_kinds",
    "sites",
    "understanding",
    "unread_pages",
    "urls",
    "was_requested",
]

FORMAT = 2
"""The format that this version writes: the number of the newest migration."""
