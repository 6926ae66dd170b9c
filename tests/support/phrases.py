"""Small ontologies and records, written as phrases."""

from whodoes.model import Concept, Record
from whodoes.ontology import Ontology


def leaves(*descriptions):
    """Return a flat ontology with the ids c0, c1, …, from each leaf's list of descriptions."""
    concepts = [
        Concept(f"c{number}", label, descriptions=tuple(others))
        for number, (label, *others) in enumerate(descriptions)
    ]
    return Ontology("test", concepts)


def advert(*descriptions):
    return Record("", descriptions=descriptions)


def scores(matcher, record, **options):
    """Return a record's score for every concept."""
    (answer,) = matcher.classify([record], top=1000, **options)
    return {match.concept_id: match.score for match in answer.ranked}
