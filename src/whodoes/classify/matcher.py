"""The interface of matchers: their input, output, settings and capabilities."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from whodoes.model import Match, Record

if TYPE_CHECKING:
    from whodoes.ontology import Ontology
    from whodoes.text.encoder import Encoder


@dataclass(frozen=True, slots=True)
class Classification:
    """A matcher's answer for one record. Both lists run from the best down."""

    ranked: tuple[Match, ...]
    """The best leaves, whatever their score."""
    matched: tuple[Match, ...]
    """The leaves that the record belongs to."""


class Matcher(Protocol):
    """Scores records against the leaves of one ontology."""

    @property
    def name(self) -> str:
        """The name that is stored with each match."""

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        """Return one answer for each record, with `top` leaves ranked."""


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled record: what a person said of its concepts, by their ids."""

    record: Record
    concepts: tuple[str, ...]
    """Those that it has. If the example is complete and lists none, the record belongs nowhere."""
    _: KW_ONLY
    rejected: tuple[str, ...] = ()
    complete: bool = True
    """Whether it has no others. If not, nothing was said of those that neither list names."""
    main: str | None = None
    """Its main activity, if that was said. It is one of `concepts`."""


@dataclass(frozen=True, slots=True)
class PageExample(Example):
    """An example from a catalog, with the text of a page that shows only its record."""

    page_text: str | None = None


@dataclass(frozen=True, slots=True)
class MatcherSettings:
    """Which matcher to use, and how. The values are JSON-ready, so a catalog can keep them."""

    name: str = "semantic"
    _: KW_ONLY
    threshold: float | None = None
    """The least score that makes a match. Each matcher has its own default."""
    model: str | None = None
    """A sentence encoder in place of the default: its folder, or its name on Hugging Face."""
    published: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The matcher's own options by name. Every matcher accepts `train`."""

    @property
    def train(self) -> str | None:
        """The catalog or file of labelled texts that a job trains the matcher on."""
        return self.published.get("train")


@dataclass(frozen=True, slots=True)
class MatcherType:
    """How to make the matcher of one name, and what it can do."""

    load: Callable[["Ontology", MatcherSettings, Sequence[Example]], Matcher]
    _: KW_ONLY
    quick: bool = False
    """Whether it can run on each page as that is fetched. Any other runs after the crawl."""
    slow: bool = False
    """Whether its work is worth a progress bar, and worth sharing among worker processes."""
    calibrated: bool = False
    """Whether its scores run from 0 to 1 and tell confidence, so that phrases can be learned."""
    learns: bool = False
    """Whether it takes people's decisions as examples, and uses learned phrases."""
    needs_training: bool = False
    """Whether it cannot run without examples."""
    options: Callable[[Mapping[str, Any], Sequence[str]], Mapping[str, Any]] | None = None
    """Returns all its options, from those given and from texts such as "stemmer=none"."""


@dataclass(frozen=True, slots=True)
class HeldOutCheck:
    """How a matcher did on each example when taught by the others, and what it chose to learn."""

    examples: int
    before: float
    """The F1 of their matches with no learning, from 0 to 1."""
    after: float
    strength: float
    """How far examples affect records of their kind. 0 is not at all."""
    other_services: bool
    """Whether they decide which leaves match beside the main activity."""
    near_copies: bool
    """Whether a record with nearly the text of an example gets what was said of that."""


@runtime_checkable
class ChecksLearning(Protocol):
    """A matcher that tests what it learns on held-out examples."""

    def held_out_checks(self) -> list[HeldOutCheck]:
        """Return one for each model that has examples, such as one for each encoder."""


@runtime_checkable
class HasScreen(Protocol):
    """A matcher with a quick prefilter, which a crawl can use for provisional matches."""

    @property
    def screen(self) -> Matcher | None: ...


@runtime_checkable
class HasEncoder(Protocol):
    """A matcher that holds a sentence encoder, which a crawl can also score links with."""

    @property
    def encoder(self) -> "Encoder": ...
