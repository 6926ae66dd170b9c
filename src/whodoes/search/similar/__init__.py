"""Similar records: nearest neighbours, near-duplicates and broad clusters."""

from whodoes.search.similar.clusters import cluster_catalog
from whodoes.search.similar.ranking import Similar, find_similar
from whodoes.search.similar.stored import Cluster

__all__ = ["Cluster", "Similar", "cluster_catalog", "find_similar"]
