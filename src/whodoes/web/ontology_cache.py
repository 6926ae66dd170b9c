"""The catalog's ontology, for a server that runs while other processes may replace it."""

from whodoes.catalog import Catalog
from whodoes.catalog.properties import get_property, stored_ontology
from whodoes.ontology import Ontology


class OntologyCache:
    """Threads may share it."""

    def __init__(self) -> None:
        self._latest: tuple[object, Ontology] = None, Ontology("The empty catalog", ())

    def of(self, catalog: Catalog) -> Ontology:
        """Return the ontology, which is empty before the first crawl."""
        with catalog.reading() as connection:
            about, (known, ontology) = get_property(connection, "ontology"), self._latest
            if about != known and (stored := stored_ontology(connection)):
                self._latest = about, (ontology := stored)
        return ontology
