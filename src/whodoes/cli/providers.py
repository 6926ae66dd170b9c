"""`whodoes provider`."""

from typing import TYPE_CHECKING

from whodoes.cli.console import count, say
from whodoes.cli.display import paragraph

if TYPE_CHECKING:
    from whodoes.providers import Provider


def show_provider(provider: "Provider", lines: int | None = 2) -> None:
    record = provider.record
    say(f"{provider.name}  #{provider.id}" + "  (shortlisted)" * provider.shortlisted)
    paragraph("; ".join(f"{m.label} {m.score:.2f}" for m in provider.matches) or "No match")
    paragraph(record.description or "", lines=lines)
    address = record.address.text if record.address else None
    paragraph(" · ".join(filter(None, (*record.phones[:2], *record.emails[:1], address))))
    say(f"    {record.website or record.url}")
    if len(provider.entries) > 1:
        branches = f", {len(provider.branches):,} branches" * (len(provider.branches) > 1)
        sources = count(len(provider.entries), "record"), count(len(provider.sites), "site")
        paragraph(" on ".join(sources) + branches)
    if provider.note:
        paragraph(f"Note: {provider.note}", lines=lines)
