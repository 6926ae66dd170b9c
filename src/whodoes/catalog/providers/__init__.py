"""Providers in a catalog: merging its records into them, editing them and reading them."""

from whodoes.catalog.providers.edits import (
    is_shortlisted,
    merge_providers,
    set_note,
    set_shortlisted,
    split_provider,
)
from whodoes.catalog.providers.provider import Branch, Provider
from whodoes.catalog.providers.queries import read_provider, read_providers
from whodoes.catalog.providers.stage import update_providers

__all__ = [
    "Branch",
    "Provider",
    "is_shortlisted",
    "merge_providers",
    "read_provider",
    "read_providers",
    "set_note",
    "set_shortlisted",
    "split_provider",
    "update_providers",
]
