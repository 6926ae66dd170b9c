"""Deciding which records are one business."""

from whodoes.providers.decisions import (
    is_shortlisted,
    merge_providers,
    set_note,
    set_shortlisted,
    split_provider,
)
from whodoes.providers.provider import Branch, Provider
from whodoes.providers.reading import read_provider, read_providers
from whodoes.providers.stage import update_providers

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
