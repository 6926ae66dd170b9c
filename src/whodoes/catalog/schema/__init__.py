"""The tables. Times are seconds since 1970. There are no triggers, and nothing cascades."""

from whodoes.catalog.schema.businesses import (
    blocks,
    changes,
    positions,
    record_keys,
    records,
    sightings,
)
from whodoes.catalog.schema.checks import is_start, list_rows, unread_pages, was_requested
from whodoes.catalog.schema.classification import (
    cluster_members,
    clusters,
    concepts,
    indexed_pages,
    matches,
    shards,
)
from whodoes.catalog.schema.columns import metadata
from whodoes.catalog.schema.forgetting import forgotten
from whodoes.catalog.schema.frontier import (
    boundaries,
    courses,
    hosts,
    is_queued,
    pages,
    robots,
    sites,
    urls,
)
from whodoes.catalog.schema.general import catalog_format, properties, runs
from whodoes.catalog.schema.judgments import page_evidence, site_kinds
from whodoes.catalog.schema.opinions import opinions
from whodoes.catalog.schema.people import (
    decisions,
    history,
    learned_descriptions,
    overruled_matches,
    overruled_records,
)
from whodoes.catalog.schema.qualifications import qualifications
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
    "indexed_pages",
    "is_queued",
    "is_start",
    "learned_descriptions",
    "list_rows",
    "matches",
    "messages",
    "metadata",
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
