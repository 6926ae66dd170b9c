"""A program written against a release keeps working in every later one."""

from tests.released.surface import current, recorded


def test_nothing_that_was_released_is_gone():
    assert sorted(recorded() - current()) == []


def test_nothing_joins_the_public_surface_by_accident():
    assert sorted(current() - recorded()) == [], "If meant, run: python -m tests.released.surface"
