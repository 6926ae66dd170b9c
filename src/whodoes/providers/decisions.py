"""What people said about providers.

It is logged against each of a provider's records, so it follows them through merges and splits.
"""

from sqlalchemy import exists, select

from whodoes.catalog.schema import decisions, records

_later, _member = decisions.alias("later"), records.alias("member")

stands = ~exists().where(
    _later.c.record_id == decisions.c.record_id,
    _later.c.verdict == decisions.c.verdict,
    _later.c.id > decisions.c.id,
)
"""Holds for a record's latest decision of each kind."""

is_shortlisted = records.c.provider_id.in_(
    select(_member.c.provider_id)
    .join_from(decisions, _member, _member.c.id == decisions.c.record_id)
    .where(decisions.c.verdict == "shortlist", decisions.c.subject == "yes", stands)
)
"""A condition on `records`: its provider is on the shortlist."""
