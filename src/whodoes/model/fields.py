"""How a record's field is declared. The declarations themselves are in `Record`."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, get_args, get_origin

from whodoes.model.values import Address, Office, Operation

TextKind = Literal["text", "prose", "phone", "fax", "email", "url"]
Kind = TextKind | Literal["number", "integer", "flag", "mapping", "address", "office", "operation"]
MergeRule = Literal["first", "majority", "highest", "pooled", "longest", "fullest", "own", "rated"]
Section = Literal["contacts", "location", "about", "details"]

_KINDS: dict[object, Kind] = {
    float: "number",
    int: "integer",
    bool: "flag",
    Mapping[str, str]: "mapping",
    Address: "address",
    Office: "office",
    Operation: "operation",
}


@dataclass(frozen=True, slots=True)
class FieldSpec:
    """How one field is merged, corrected, shown, indexed and exported.

    With the defaults, it can be corrected, and appears in every export and on the provider's page.
    """

    label: str
    kind: Kind = "text"
    """For strings, one of `TextKind`. Any other kind follows from the field's type."""
    _: KW_ONLY
    merge: MergeRule | None = None
    """By default a list or a mapping is "pooled", and a single value comes from the "first" page
    that has one. "majority" is the same for pages, but a provider's records vote. "fullest" pools
    a list, less the values that only begin another. "own" prefers the business's own site, and
    "rated" the record with the most reviews."""
    correctable: bool = True
    """Mappings, offices and operations never are."""
    section: Section | None = "details"
    """Where the provider's page shows it, with its sources."""
    search: Literal["about", "place"] | None = "about"
    """The column of the text index that holds it. Numbers and flags are never indexed."""
    rdf: str | None = ""
    """Its RDF property, such as "schema:email". By default, its name in our own vocabulary."""
    rdf_on: Literal["provider", "record", "both"] = "provider"
    in_json: bool = True
    in_sheets: bool = True
    in_changes: bool = True
    """Whether a new value counts as a change of the business."""
    key: str = ""
    """Its name in JSON, in sheets and in corrections. By default, the attribute's name."""
    name: str = ""
    """The attribute's name. `describe` sets this and `many`."""
    many: bool = False

    def texts(self, value: Any) -> list[str]:
        """Return a value of this field as a text for each of its items."""
        if is_empty(value):
            return []
        if self.kind == "mapping":
            return [f"{key}: {text}" for key, text in value.items()]
        return [_text(item) for item in (value if self.many else (value,))]

    def to_json(self, value: Any) -> Any:
        if self.kind in ("office", "operation"):
            return [item.to_json() for item in value]
        if self.kind == "address":
            return value and value.text
        if self.kind == "mapping":
            return dict(value)
        return list(value) if self.many else value


def is_empty(value: object) -> bool:
    """Whether a field has no value. Zero is a value, and a flag that is off is none."""
    return not value and (value is False or not isinstance(value, int | float))


def fullest(values: Iterable[str]) -> tuple[str, ...]:
    """Return distinct values, without "HRB 123" beside "HRB 123 (Bonn)"."""
    distinct = dict.fromkeys(values)
    starts = {value.rpartition(" ")[0] for value in distinct}
    return tuple(value for value in distinct if value not in starts)


def describe(cls: type) -> dict[str, FieldSpec]:
    """Return the specs in a dataclass's annotations, completed from their types."""
    return {name: _completed(name, hint) for name, hint in cls.__annotations__.items()}


def _completed(name: str, hint: Any) -> FieldSpec:
    if get_origin(hint) is not Annotated:
        raise TypeError(f"Declare the field {name} as Annotated[its type, FieldSpec(...)].")
    item, spec = get_args(hint)
    many = get_origin(item) is tuple
    if many or isinstance(item, UnionType):
        [item] = (part for part in get_args(item) if part not in (..., NoneType))
    is_text = item is str or get_origin(item) is Literal
    if not is_text and item not in _KINDS:
        raise TypeError(f"No kind of field holds {item}, the type of {name}.")
    kind = spec.kind if is_text else _KINDS[item]
    first, *others = name.split("_")
    own_term = f"whodoes:{first}{''.join(map(str.title, others))}"
    completed: FieldSpec = replace(
        spec,
        name=name,
        key=spec.key or name,
        kind=kind,
        many=many,
        merge=spec.merge or ("pooled" if many or kind == "mapping" else "first"),
        correctable=spec.correctable and kind not in ("mapping", "office", "operation"),
        search=None if kind in ("number", "integer", "flag") else spec.search,
        rdf=own_term if spec.rdf == "" else spec.rdf,
    )
    return completed


def _text(item: object) -> str:
    if isinstance(item, Address):
        return item.text
    if isinstance(item, Office):
        return item.address.text
    if isinstance(item, Operation):
        return item.name
    if isinstance(item, float):
        return str(item or 0).removesuffix(".0")  # never "-0"
    return "yes" if item is True else str(item)
