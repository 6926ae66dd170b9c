"""What pages say of their sites, and what each site was judged to be."""

from sqlalchemy import Boolean, Column, Index, Table, true

from whodoes.catalog.schema.columns import Json, SortedText, metadata, partial_index, ref, required

page_evidence = Table(
    "page_evidence",
    metadata,
    ref("page_id", "pages", key=True),
    ref("site_id", "sites"),
    Column("evidence", Json),  # none for a document, a saved file, or a page that was read by rules
    required("to_judge", Boolean, "1"),
    Index("ix_page_evidence_site", "site_id"),
)
partial_index(
    "ix_page_evidence_to_judge", page_evidence.c.site_id, where=page_evidence.c.to_judge == true()
)

site_kinds = Table(
    "site_kinds",
    metadata,
    ref("site_id", "sites", key=True),
    required("kind", SortedText),
    required("by_person", Boolean, "0"),
)
