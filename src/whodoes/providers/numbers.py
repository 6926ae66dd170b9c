"""Comparing register numbers: which of them name one legal entity, and how surely."""

from collections.abc import Iterable
from typing import NamedTuple

MAX_NUMBERS = 8
"""How many of a record's numbers are compared."""

_REGISTERS: dict[str, tuple[str, slice]] = {
    # The series that a scheme belongs to, and the part of its number that names the entity.
    **dict.fromkeys(("ABN", "ACN"), ("AU", slice(-9, None))),
    **dict.fromkeys(("SIREN", "SIRET"), ("FR", slice(9))),
    "CNPJ": ("CNPJ", slice(8)),
    "GSTIN": ("PAN", slice(2, 12)),
    "BN": ("BN", slice(9)),
    "REGON": ("REGON", slice(9)),
    **{
        name: (name, slice(None))
        for name in (
            *("UK company", "CRO", "CIPC", "NZBN", "FN", "KvK", "KRS", "IČO", "CVR", "UID", "LEI"),
            *("Org.nr", "Y-tunnus", "INN", "OGRN", "EDRPOU", "VKN", "EIN", "CIN", "UEN", "RC"),
            *("RUT", "RFC", "CUIT", "RUC", "NIT", "MST", "USCC", "JCN", "BRN", "USDOT"),
        )
    },
}
_OWN_VAT = ("ES", "PT", "PL", "BE")
"""Countries where the VAT number is the firm's register or tax number, even within a group."""
_ONE_OF_SEVERAL = ("USDOT",)
"""A carrier may have another for its brokerage."""


class Number(NamedTuple):
    series: str
    value: str
    is_unique: bool
    """Whether no other entity has it. A group may share one VAT number."""

    @property
    def key(self) -> str:
        return f"{self.series} #{self.value}"


def numbers_of(stored: Iterable[str]) -> tuple[Number, ...]:
    found = (number for text in list(stored)[:MAX_NUMBERS] for number in _read(text))
    return tuple(dict.fromkeys(found))


def _read(text: str) -> list[Number]:
    written, _, court = text.removesuffix(")").partition(" (")
    scheme, _, value = written.rpartition(" ")
    if scheme in _REGISTERS:
        series, part = _REGISTERS[scheme]
        return [Number(series, value[part], True)]
    if scheme == "VAT" and value.startswith("FR"):
        return [Number("FR", value[-9:], True)]
    if scheme == "VAT":
        return [Number(f"VAT {value[:2]}", value[2:], value.startswith(_OWN_VAT))]
    # Each German court has its own series, so the number alone may be another town's firm's.
    at_court = [Number(f"{scheme} {court}", value, True)] if court else []
    return [Number(scheme, value, False), *at_court]


def differing(ours: Iterable[Number], theirs: Iterable[Number]) -> list[Number]:
    """Return our numbers in the series where both have some, and none in common."""
    ours, theirs = set(ours), set(theirs)
    contested = {x.series for x in theirs} - {x.series for x in ours & theirs}
    return [number for number in ours if number.series in contested]


def are_two_entities(ours: Iterable[Number], theirs: Iterable[Number]) -> bool:
    return any(x.is_unique and x.series not in _ONE_OF_SEVERAL for x in differing(ours, theirs))
