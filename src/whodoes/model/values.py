"""The structured values in a record: its address, its offices, and a web service's operations."""

from dataclasses import dataclass
from typing import Any

ADDRESS_PARTS = ("locality", "region", "postcode", "country")


@dataclass(frozen=True, slots=True)
class Address:
    """A postal address as written, with the parts that could be told apart."""

    text: str
    locality: str | None = None
    region: str | None = None
    postcode: str | None = None
    country: str | None = None


@dataclass(frozen=True, slots=True)
class Office:
    """One of several places of a business, as its own site gives them."""

    address: Address
    phones: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"address": self.address.text, "phones": list(self.phones)}


@dataclass(frozen=True, slots=True)
class Operation:
    """One call of a web service, with the names of its inputs and outputs."""

    name: str
    description: str | None = None
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "inputs": list(self.inputs),
            "outputs": list(self.outputs),
        }
