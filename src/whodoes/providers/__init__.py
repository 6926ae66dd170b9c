"""Deciding which records are one business."""

from whodoes.providers.decisions import is_shortlisted
from whodoes.providers.provider import Branch, Provider
from whodoes.providers.reading import read_provider, read_providers
from whodoes.providers.stage import update_providers

__all__ = [
    "Branch",
    "Provider",
    "is_shortlisted",
    "read_provider",
    "read_providers",
    "update_providers",
]
