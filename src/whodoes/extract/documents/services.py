"""Building the record of a web service, for the WSDL, OpenAPI and RDF readers."""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from unicodedata import normalize

from whodoes.extract.documents.identifiers import IdentifierStyle
from whodoes.model import Operation, Record

MAX_SERVICES = 100
MAX_OPERATIONS = 1000
MAX_PARAMETERS = 50
MAX_IDENTIFIER = 200
MAX_PROSE = 2000
MAX_DESCRIBED = 30
"""The operations whose words go into the description of their service."""

FROM_IDENTIFIERS = "identifiers"
"""In `found_by`, marks a description that was generated from identifiers."""

_MARKUP = re.compile(
    r"```.*?(?:```|\Z)|</?[a-zA-Z][^<>]*>|!\[[^][]*\]\([^()]*\)|(?m:^[ \t]*[#>]+)", re.DOTALL
)
_LINK = re.compile(r"\[([^][]*)\]\([^()]*\)")
_DROPPED = re.compile("[\ud800-\udfff\0`]|\\*\\*")
_BOILERPLATE = frozenset({"service", "type", "request", "response", "soap", "op"})


def prose(value: object, limit: int = MAX_PROSE) -> str:
    """Return documentation as plain text, without its HTML, Markdown and code samples."""
    if not isinstance(value, str):
        return ""
    text = _LINK.sub(r"\1", _MARKUP.sub(" ", value[: 4 * limit]))
    return " ".join(_DROPPED.sub("", normalize("NFC", html.unescape(text))).split())[:limit]


def identifier(value: object) -> str:
    text = value[:MAX_IDENTIFIER] if isinstance(value, str) else ""
    return " ".join(_DROPPED.sub("", text).split())


def parameter(name: object, type_name: object = None) -> str:
    """Write a parameter as "name", or as "name: Type" where its type has a name of its own."""
    return ": ".join(dict.fromkeys(filter(None, map(identifier, (name, type_name)))))


def parameter_name(written: str) -> str:
    return written.partition(": ")[0]


def parameters(written: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, islice(written, MAX_PARAMETERS))))


def wording_of(name: str, operations: Iterable[Operation]) -> IdentifierStyle:
    return IdentifierStyle(
        [name, *(n for o in operations for n in (o.name, *o.inputs, *o.outputs))]
    )


def plain_words(wording: IdentifierStyle, name: str) -> list[str]:
    """Return the distinct words of an identifier, less those that tools add to all of them."""
    return [word for word in dict.fromkeys(wording(name)) if word not in _BOILERPLATE]


def service_record(name: str, notes: Iterable[str], operations: Sequence[Operation]) -> Record:
    """Describe a service by its documentation, and by its identifiers where that is missing."""
    written = [note for note in notes if note]
    wording = wording_of(name, operations)
    described = operations[:MAX_DESCRIBED]
    texts = [
        *(written or [" ".join(plain_words(wording, name)).capitalize()]),
        *(operation.description or _spell_out(operation, wording) for operation in described),
    ]
    is_documented = written or any(operation.description for operation in described)
    return Record(
        name,
        kind="service",
        descriptions=tuple(dict.fromkeys(filter(None, texts))),
        operations=tuple(operations),
        found_by={} if is_documented else {"descriptions": FROM_IDENTIFIERS},
    )


def _spell_out(operation: Operation, wording: IdentifierStyle) -> str:
    """Write getPrice(carModel, year) → price as "Get price: car model, year → price"."""

    def phrase(name: str) -> str:
        return " ".join(plain_words(wording, name))

    inputs, outputs = (
        ", ".join(filter(None, map(phrase, side))) for side in (operation.inputs, operation.outputs)
    )
    flow = f"{inputs} → {outputs}".strip() if outputs else inputs
    return ": ".join(filter(None, (phrase(operation.name).capitalize(), flow)))[:MAX_PROSE]
