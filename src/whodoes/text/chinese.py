"""Cutting Chinese into words, which needs the `zh` extra."""

import re
from collections.abc import Callable
from functools import cache

CHINESE = re.compile("([\u3400-\u9fff]+)")


@cache
def segmenter() -> Callable[[str], list[str]] | None:
    """Return a function that gives the words of a text, and the words within long ones."""
    try:
        from rjieba import cut_for_search
    except ImportError:
        return None
    return cut_for_search
