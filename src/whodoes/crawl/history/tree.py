"""The crawl tree: each requested URL under the page that linked to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, and_, func, select
from zstandard import decompress

from whodoes.catalog.entries import Entry, read_entries
from whodoes.catalog.schema import concepts, pages, sightings, urls
from whodoes.crawl.run_sites import seed_chain
from whodoes.crawl.topic import ON_TOPIC
from whodoes.errors import NotFoundError
from whodoes.model import without_folders

MAX_ANCESTORS = 12
MAX_RECORDS = 200
"""The most records that are returned for one page."""


@dataclass(frozen=True, slots=True)
class TreeNode:
    id: int
    url: str
    kind: str
    """A page or a sitemap."""
    state: str
    """A `State`."""
    cause: str | None
    """Why it failed or was refused."""
    title: str | None
    anchor: str
    depth: int
    parent_id: int | None
    same_as: int | None
    """The id of its redirect target, or of the page that it duplicates."""
    fetched_at: float | None
    on_topic: bool
    concept_id: str | None
    """The ontology leaf that is most similar to the page."""
    concept_label: str | None
    obstacle: str | None
    records: int
    children: int


@dataclass(frozen=True, slots=True)
class StoredPage:
    node: TreeNode
    way: Sequence[TreeNode]
    """Up to `MAX_ANCESTORS` of its closest ancestors, from the top down."""
    same: TreeNode | None
    """The page that it duplicates or redirects to."""
    text: str | None
    """None if no copy is kept."""
    entries: Sequence[Entry]


_below = urls.alias()
_NODES = (
    select(
        *urls.c["id", "url", "kind", "state", "cause", "anchor", "depth", "parent_id", "same_as"],
        *pages.c["title", "fetched_at", "obstacle"],
        (func.coalesce(pages.c.topic, 0) >= ON_TOPIC).label("on_topic"),
        concepts.c.id.label("concept_id"),
        concepts.c.label.label("concept_label"),
        select(func.count())
        .where(sightings.c.page_id == urls.c.id, ~sightings.c.gone)
        .scalar_subquery()
        .label("records"),
        select(func.count())
        .where(_below.c.parent_id == urls.c.id, _below.c.checked_at.is_not(None))
        .scalar_subquery()
        .label("children"),
    )
    .outerjoin_from(urls, pages)
    .outerjoin(concepts, and_(concepts.c.id == pages.c.concept_id, ~concepts.c.background))
)


def roots(connection: Connection, seeds: Sequence[str]) -> list[TreeNode]:
    """Return the seeds' nodes, following any redirects."""
    ends = [chain[-1].id for seed in seeds if (chain := seed_chain(connection, seed))]
    return _nodes(connection, list(dict.fromkeys(ends)))


def children(connection: Connection, parent_id: int, offset: int, limit: int) -> list[TreeNode]:
    """Return the requested URLs whose parent is this page, in order of discovery."""
    below = select(urls.c.id).where(urls.c.parent_id == parent_id, urls.c.checked_at.is_not(None))
    ids = connection.scalars(below.order_by(urls.c.id).offset(offset).limit(limit)).all()
    return _nodes(connection, ids)


def read_node(connection: Connection, url_id: int) -> TreeNode:
    if not (found := _nodes(connection, [url_id])):
        raise NotFoundError(f"There is no page {url_id}.")
    return found[0]


def stored_page(connection: Connection, url_id: int) -> StoredPage:
    way = [node := read_node(connection, url_id)]
    while len(way) <= MAX_ANCESTORS and (parent := _nodes(connection, [way[0].parent_id or 0])):
        way = parent + way
    packed = connection.scalar(select(pages.c.text).where(pages.c.id == url_id))
    shown = select(sightings.c.record_id).where(sightings.c.page_id == url_id, ~sightings.c.gone)
    ids = connection.scalars(shown.order_by(sightings.c.record_id).limit(MAX_RECORDS)).all()
    text = decompress(packed).decode() if packed else None
    same = next(iter(_nodes(connection, [node.same_as or 0])), None)
    return StoredPage(node, way[:-1], same, text, read_entries(connection, ids))


def _nodes(connection: Connection, ids: Sequence[int]) -> list[TreeNode]:
    found = {
        row.id: replace(TreeNode(**row._asdict()), url=without_folders(row.url))
        for row in connection.execute(_NODES.where(urls.c.id.in_(ids)))
    }
    return [found[url_id] for url_id in ids if url_id in found]
