import pytest

from whodoes.classify import MatcherSettings, load_matcher
from whodoes.research.matchers.settings import PublishedSettings


@pytest.fixture(scope="session")
def method():
    """Build a published method: `method("sasf", ontology, learn=False)`."""

    def load(name, ontology, threshold=None, training=(), **settings):
        chosen = MatcherSettings(name, threshold=threshold, published=PublishedSettings(**settings))
        return load_matcher(ontology, chosen, training)

    return load
