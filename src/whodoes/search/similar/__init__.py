"""Similar records: nearest neighbours, near-duplicates and broad clusters."""

from whodoes.search.similar.clusters import Cluster, cluster_catalog
from whodoes.search.similar.ranking import Similar, find_similar

__all__ = ["Cluster", "Similar", "cluster_catalog", "find_similar"]
