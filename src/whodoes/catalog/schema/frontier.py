"""Sites, hosts, URLs and pages."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    literal_column,
)

from whodoes.catalog.schema.columns import (
    Id,
    Json,
    SortedText,
    id_column,
    metadata,
    partial_index,
    ref,
    required,
)

sites = Table(
    "sites",
    metadata,
    id_column(),
    Column("name", SortedText, nullable=False, unique=True),
    Column("template", Json),
    sqlite_autoincrement=True,
)

boundaries = Table(  # the sites that a run works on
    "boundaries",
    metadata,
    ref("run_id", "runs", key=True),
    ref("site_id", "sites", key=True),
    required("role", SortedText),
    required("seeds", Integer, "0"),
    Column("budget", Integer),
    required("to_settle", Boolean, "0"),  # the run has read it again, so something may have left
    Index("ix_boundaries_site", "site_id"),
)

hosts = Table(  # a shared host has a row for each of its sites
    "hosts",
    metadata,
    id_column(),
    ref("site_id", "sites"),
    required("name", SortedText),
    required("ready_at", Double, "0"),  # no request before this
    Column("parked_until", Double),
    Column("parked_reason", SortedText),
    Column("lease_token", SortedText),
    Column("lease_owner", SortedText),
    Column("lease_until", Double),
    # A subdomain or path that belongs to this site, though its URLs alone would not say so.
    required("covers", SortedText, ""),
    required("has_twin", Boolean, "0"),  # it serves the same pages with and without "www"
    Index("ix_hosts_site", "site_id"),
    Index("ix_hosts_name", "name", "site_id", "covers", unique=True),
    Index("ix_hosts_covers", "covers"),
    sqlite_autoincrement=True,
)

courses = Table(  # each host's crawl progress, and its link strategy's state
    "courses",
    metadata,
    ref("host_id", "hosts", key=True),
    required("pages", Integer),
    required("barren_run", Integer),
    required("barren_chain", Integer),
    required("surprise", Double),  # since some of the queue was last scored again
    required("swept_priority", Double),  # how far down the queue that has come
    required("swept_id", Id),
    Column("memory", LargeBinary),
    Column("sample", Text),  # how much of its posts and translations has been read
)

robots = Table(
    "robots",
    metadata,
    Column("origin", SortedText, primary_key=True),
    required("text", SortedText),
    required("fetched_at", Double),
)

urls = Table(
    "urls",
    metadata,
    id_column(),
    Column("key", BigInteger, nullable=False, unique=True),
    required("url", SortedText),
    required("kind", SortedText, "page"),
    ref("host_id", "hosts", optional=True),  # none while it lies outside every boundary
    Column("parent_id", Id),  # the page that led to it
    required("anchor", SortedText, ""),
    required("depth", Integer),
    required("priority", Double, "0"),
    required("staleness", Integer, "0"),  # stale pages in a row on the best way to it
    required("barren", Integer, "0"),  # the same, of barren pages
    Column("notes", LargeBinary),  # the link strategy's own
    required("hops", Integer, "0"),  # redirects, or sitemap indexes, since the last link
    required("state", SortedText),
    Column("cause", SortedText),
    Column("same_as", Id),  # where it redirects, or the page that it repeats
    required("attempts", Integer, "0"),
    required("due_at", Double, "0"),
    required("ask_again", Boolean, "0"),  # the answer may be another in the next run
    Column("checked_at", Double),
    Column("owner", SortedText),  # its one agent, in a crawl with teams
    required("sets_cookie", Integer, "0"),  # see `SetsCookie`; the cookie itself is never stored
    sqlite_autoincrement=True,
)

# Literals, because a database uses a partial index only when it can see the value.
is_queued = urls.c.state == literal_column("'queued'")
is_start = urls.c.depth == literal_column("0")
was_requested = urls.c.checked_at.is_not(None)
partial_index("ix_urls_queue", urls.c.host_id, urls.c.priority.desc(), urls.c.id, where=is_queued)
partial_index("ix_urls_same_as", urls.c.same_as, where=urls.c.same_as.is_not(None))
partial_index("ix_urls_tree", urls.c.parent_id, urls.c.id, where=was_requested)
partial_index("ix_urls_requested", urls.c.host_id, where=was_requested)
partial_index("ix_urls_start", urls.c.host_id, where=is_start)

pages = Table(
    "pages",
    metadata,
    ref("id", "urls", key=True),
    ref("run_id", "runs"),
    required("fetched_at", Double),
    required("title", SortedText),
    Column("content_type", SortedText),
    Column("etag", SortedText),
    Column("last_modified", SortedText),
    required("digest", BigInteger),
    required("noindex", Boolean),
    Column("obstacle", SortedText),
    Column("stated_total", BigInteger),
    Column("topic", Double),  # how well it fits the ontology; none until it has been classified
    Column("concept_id", SortedText),  # its nearest leaf
    required("pagerank", Double, "0"),  # adds up to 1 over all pages, once a run has ended
    required("links", LargeBinary),  # URL ids, packed
    Column("text", LargeBinary),  # compressed, like the body; both are absent if not to be kept
    Column("body", LargeBinary),
    Index("ix_pages_digest", "digest"),
)

replaced_pages = Table(  # when a run stored a page that another has stored again since
    "replaced_pages",
    metadata,
    ref("page_id", "pages", key=True),
    ref("run_id", "runs", key=True),
    required("fetched_at", Double),
)

unread_pages = Table(  # those that a run should have read, and could not
    "unread_pages",
    metadata,
    ref("run_id", "runs", key=True),
    Column("url_id", Id, primary_key=True),  # no foreign keys: the URL or its site may be removed
    required("site_id", Id),
    required("reason", SortedText),
    required("pages", Integer),  # one row stands for all that are still queued
    required("whole_site", Boolean),  # nothing else of its site was read either
    required("latest", Boolean),  # no later run has worked on its site
    Index("ix_unread_pages_site", "site_id"),
)
