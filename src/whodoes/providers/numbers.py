"""Comparing register numbers: which of them name one legal entity, and how surely."""

from collections.abc import Iterable
from typing import NamedTuple

from whodoes.providers.names import within_one_typo

MAX_NUMBERS = 8
"""How many of a record's numbers are compared."""

_REGISTERS: dict[str, tuple[str, slice]] = {
    # The series that a scheme belongs to, and the part of its number that names the entity.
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
            *("ABN", "ACN"),
        )
    },
}
_OWN_VAT = ("ES", "PT", "PL", "BE")
"""Countries where the VAT number is the firm's register or tax number, even within a group."""
_ONE_OF_SEVERAL = ("USDOT",)
"""A carrier may have another for its brokerage."""
_AUSTRALIAN = "AU"
"""A company's ABN ends with its ACN, but one that trades as a trust gives the trust's ABN. So the
two can agree, and cannot differ."""
_NO_CHECK_DIGIT = ("UK company", "CRO", "CIPC", "FN", "KvK", "KRS", "EIN", "CIN", "RC", "RFC")
_ALSO_OF_BRANCHES = ("Org.nr", "NZBN", "EDRPOU", "USCC", "BRN")
"""Registers in which a branch has a number of its own, unrelated to its company's."""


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
        joint = [Number(_AUSTRALIAN, value[-9:], True)] if scheme in ("ABN", "ACN") else []
        return [Number(series, value[part], True), *joint]
    if scheme == "VAT" and value.startswith("FR"):
        return [Number("FR", value[-9:], True)]
    if scheme == "VAT":
        return [Number(f"VAT {value[:2]}", value[2:], value.startswith(_OWN_VAT))]
    # Each German court has its own series, so the number alone may be another town's firm's.
    at_court = [Number(f"{scheme} {court}", value, True)] if court else []
    return [Number(scheme, value, False), *at_court]


def differing(ours: Iterable[Number], theirs: Iterable[Number], *, same_name: bool) -> list[Number]:
    """Return our numbers in the series where both have some, and none in common.

    Under the same name, a number that may be mistyped or a branch's does not differ.
    """
    ours, theirs = set(ours), set(theirs)
    contested = {x.series for x in theirs} - {x.series for x in ours & theirs} - {_AUSTRALIAN}
    if same_name:
        contested -= {*_ALSO_OF_BRANCHES}
        contested -= {x.series for x in ours for y in theirs if _may_be_mistyped(x, y)}
    return [number for number in ours if number.series in contested]


def are_two_entities(ours: Iterable[Number], theirs: Iterable[Number], *, same_name: bool) -> bool:
    found = differing(ours, theirs, same_name=same_name)
    return any(x.is_unique and x.series not in _ONE_OF_SEVERAL for x in found)


def _may_be_mistyped(one: Number, other: Number) -> bool:
    """Where there is a check digit, a mistyped number is never stored."""
    is_unchecked = one.series in _NO_CHECK_DIGIT or one.series.startswith(("HRA", "HRB"))
    return one.series == other.series and is_unchecked and within_one_typo(one.value, other.value)
