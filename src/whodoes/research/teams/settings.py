"""The settings of a crawl in teams, which are also its `CrawlExtension`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass, field, fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from whodoes.errors import Setting, UsageError, unknown_name

if TYPE_CHECKING:
    from whodoes.crawl.extension import RecorderFactory
    from whodoes.crawl.settings import CrawlSettings
    from whodoes.ontology import Ontology
    from whodoes.text.encoder import Encoder

MAX_TEAMS = 8
MAX_AGENTS = 8
MODES = ("mean", "sum", "best")

_SHARE = (0, 1)
_RANGES = {
    "w": _SHARE,
    "alpha": _SHARE,
    "beta": _SHARE,
    "cutoff": _SHARE,
    "agents": (1, MAX_AGENTS),
    "exclusion": _SHARE,
    "majority": (0.01, 1),
    "probation": (1, 10**9),
    "margin": (1, 10**9),
    "queue_limit": (1, 10**9),
    "capacity": (0, 10**9),
    "lattice_pages": (1, 200),
    "lattice_keywords": (1, 64),
    "lattice_concepts": (2, 300),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    """The parameters of understanding."""

    w: float = 0.3
    """The weight of the hyperlinks between two concepts. Their terms get the rest."""
    alpha: float = 0.8
    """The similarity of a term to its direct hypernym or hyponym."""
    beta: float = 0.5
    """The same, for a direct part or whole."""
    mode: str = "mean"
    """Similarity to a lattice: the `mean` or `sum` of a route, or the `best` concept."""
    cutoff: float = 0.0
    """A concept that is less like a lattice's top or bottom than this scores 0."""

    def __post_init__(self) -> None:
        _check_ranges(self)
        if self.mode not in MODES:
            raise unknown_name("mode", self.mode, MODES)


@dataclass(frozen=True, slots=True)
class TeamSettings:
    """The teams' topics and size, and the thresholds for contracts and exclusion."""

    topics: tuple[str, ...]
    """One for each team: "mining", "transport:rail" or "coal, ore". None ever names a file."""
    _: KW_ONLY
    agents: int = 2
    """The crawling agents of each team."""
    measure: Measure = field(default_factory=Measure)
    exclusion: float = 0.5
    """A member is misunderstood below this share of its understanding of itself."""
    majority: float = 0.75
    """An agent that misunderstands this share of its team is excluded."""
    probation: int = 20
    """The pages that an agent needs before it judges or is judged."""
    margin: float = 1.5
    """A link is on another team's topic if that team scores it this many times as high."""
    queue_limit: int = 50
    """An agent with more links asks for help, if a team-mate has under half as many."""
    capacity: int = 1_000_000
    """An agent with this many links makes no bids."""
    lattice_pages: int = 40
    """An agent's lattice is made of its latest pages, up to this many."""
    lattice_keywords: int = 12
    lattice_concepts: int = 60

    def __post_init__(self) -> None:
        if isinstance(self.topics, str) or not 1 <= len(self.topics) <= MAX_TEAMS:
            raise UsageError(
                "Give %s from 1 to %d topics, one for each team.", Setting("teams"), MAX_TEAMS
            )
        _check_ranges(self)

    def check(self, settings: "CrawlSettings") -> None:
        if settings.strategy != "focused":
            raise UsageError(
                "Teams judge links by their topics. Leave out %s.", Setting("strategy")
            )

    def prepare(self) -> "Ontology":
        from whodoes.research.teams.initialization import check_teams

        return check_teams(self)

    def recorder(self, encoder: "Encoder | None") -> "RecorderFactory":
        from whodoes.research.teams.recorder import TeamRecorder

        return partial(TeamRecorder, encoder=encoder)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def with_assignments(settings: TeamSettings, assignments: Iterable[str]) -> TeamSettings:
    """Return these settings changed by texts such as "alpha=0.7"."""
    own = {f.name: f.default for f in fields(settings) if f.name in _RANGES}
    measured = {f.name: f.default for f in fields(Measure)}
    defaults = own | measured
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, _, value = map(str.strip, assignment.casefold().partition("="))
        if (key := key.replace("-", "_")) not in defaults:
            raise unknown_name("team setting", key, defaults)
        kind: Any = type(defaults[key])
        try:
            changes[key] = kind(value)
        except ValueError:
            raise UsageError(
                f"The team setting {key} cannot be {value!r}. Write it like {key}={defaults[key]}."
            ) from None
    measure = replace(settings.measure, **{key: changes[key] for key in changes.keys() & measured})
    return replace(settings, measure=measure, **{key: changes[key] for key in changes.keys() & own})


def _check_ranges(settings: Measure | TeamSettings) -> None:
    for name, (least, most) in _RANGES.items():
        if not least <= (value := getattr(settings, name, least)) <= most:
            raise UsageError(
                f"The team setting {name} is {value}. Give a number from {least} to {most:,}."
            )
