"""Readers of what is not HTML: WSDL, OpenAPI, RDF and tables. None fetches what a file names."""

from whodoes.extract.documents.kinds import Kind, kind_of
from whodoes.extract.documents.reading import read_document

__all__ = ["Kind", "kind_of", "read_document"]
