"""Trade codes that a list gives without their titles, as in the tag "NAICS 484110"."""

import re
from dataclasses import replace

from whodoes.model import Record
from whodoes.ontology import Ontology

_BARE_CODE = re.compile(r"([A-Z]{2,6}) ([A-Z]{0,2}\d[\d.-]+[A-Z]?)")


def with_code_titles(record: Record, ontology: Ontology) -> Record:
    """Put the ontology's label in the place of each code, if the ontology is that scheme.

    Schemes share their numbers, so its name must say so. Only NAICS has codes of six digits.
    """
    if not any(map(_BARE_CODE.fullmatch, record.tags)):
        return record
    return replace(record, tags=tuple(_title(tag, ontology) for tag in record.tags))


def _title(tag: str, ontology: Ontology) -> str:
    if not (found := _BARE_CODE.fullmatch(tag)):
        return tag
    scheme, code = found.groups()
    is_named = re.search(rf"(?<![a-z]){scheme}(?![a-z])", ontology.name, re.IGNORECASE)
    if is_named or (scheme == "NAICS" and re.fullmatch(r"\d{6}", code)):
        for part in filter(None, (ontology, ontology.background)):
            for written in (code, code.replace(".", ""), f"{code[:2]}.{code[2:]}"):
                if written in part:
                    return part[written].label
    return tag
