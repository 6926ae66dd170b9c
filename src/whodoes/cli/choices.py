"""The groups of options that choose an ontology, a matcher, or a part of a catalog."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict

from typer import Option

from whodoes.cli import options
from whodoes.cli.options import READING, RESEARCH, listed
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.classify import Example, MatcherSettings
    from whodoes.ontology import Ontology, ReadingOptions
    from whodoes.search import Filters

_FILTERS = "Filters"


@dataclass(frozen=True)
class OntologyFileChoice:
    root: Annotated[list[str] | None, listed(READING, "--root ID", "Keep only this branch.")] = None
    language: Annotated[
        str | None,
        listed(READING, "--language CODE", "The language of its labels. English by default."),
    ] = None
    sheet: Annotated[str | None, listed(READING, "--sheet NAME|N", "Its sheet in a workbook.")] = (
        None
    )
    column: Annotated[
        list[str] | None,
        listed(
            READING,
            "--column ROLE=NAME",
            "Its column of id, label, parent, level, synonyms, definition or descriptions.",
        ),
    ] = None

    def as_options(self) -> "ReadingOptions":
        from whodoes.ontology import ReadingOptions

        named: dict[str, list[str]] = {}
        for column in self.column or ():
            role, _, name = column.partition("=")
            if not name.strip():
                raise UsageError(f"--column {column!r} is not ROLE=NAME, such as label=Title.")
            named.setdefault(role.strip().lower(), []).append(name.strip())
        return ReadingOptions(self.language, self.sheet, named, self.root or ())


@dataclass(frozen=True)
class OntologyChoice:
    ontology: options.OntologySource = None
    topic: Annotated[
        list[str] | None,
        Option(metavar="WORDS", help="A service to look for, in place of an ontology."),
    ] = None
    reading: OntologyFileChoice = OntologyFileChoice()

    def load(self) -> "Ontology | None":
        """Load the ontology or the topics. Return None if the options name neither."""
        from whodoes.ontology import read_ontology, topic_ontology

        if self.ontology is not None and self.topic:
            raise UsageError("Give --ontology or --topic, not both.")
        if self.ontology is not None:
            return read_ontology(self.ontology, self.reading.as_options())
        if any(vars(self.reading).values()):
            raise UsageError("--root, --language, --sheet and --column need --ontology. Add it.")
        return topic_ontology(self.topic) if self.topic else None


@dataclass(frozen=True)
class Research:
    train: Annotated[
        Path | None,
        listed(RESEARCH, "--train FILE", "A catalog or labelled texts to train the matcher on."),
    ] = None
    topic_concept: Annotated[
        str | None,
        listed(
            RESEARCH,
            "--topic-concept ID",
            "The topic, for a matcher that takes one. The root by default.",
        ),
    ] = None
    assignments: Annotated[
        list[str] | None,
        listed(
            RESEARCH,
            "--set KEY=VALUE",
            "A setting of the published methods: stemmer, stop_words, split, divisor, min_count, "
            "learn, batch, radius, gamma or seed.",
        ),
    ] = None

    def changes(self) -> list[str]:
        """Return these options, but for --train, as texts of the form KEY=VALUE."""
        given = [f"topic_concept={self.topic_concept}"] if self.topic_concept else []
        return [*given, *(self.assignments or ())]


class MatcherArguments(TypedDict):
    """Two arguments of every job that classifies."""

    matcher: "MatcherSettings"
    examples: "list[Example] | None"


@dataclass(frozen=True)
class MatcherChoice:
    matcher: options.MatcherName = None
    threshold: options.Threshold = None
    model: options.Model = None
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="Texts with their concepts, to learn from.")
    ] = None
    research: Research = Research()

    def over(self, settings: "MatcherSettings") -> "MatcherSettings":
        """Apply these options to `settings`. Naming a matcher resets them to its defaults."""
        from whodoes.classify import MatcherSettings
        from whodoes.classify.registry import with_options
        from whodoes.text.model_hub import lasting_choice

        if self.matcher:
            settings = MatcherSettings(self.matcher)
        if self.threshold is not None:
            settings = replace(settings, threshold=self.threshold)
        if self.model:
            settings = replace(settings, model=lasting_choice(self.model))
        if train := self.research.train:  # absolute, since a crawl may resume in another folder
            options = {**settings.published, "train": str(train.expanduser().absolute())}
            settings = replace(settings, published=options)
        return with_options(settings, self.research.changes())

    def for_catalog(self, db: str, ontology: "Ontology | None") -> MatcherArguments:
        """Apply these options to the catalog's last settings, and read the examples."""
        from whodoes.classify import read_examples
        from whodoes.pipeline.matching import stored_choices

        stored, settings = stored_choices(db)
        settings, ontology = self.over(settings), ontology or stored
        examples = read_examples(self.examples, ontology) if self.examples and ontology else None
        return {"matcher": settings, "examples": examples}


@dataclass(frozen=True)
class FilterChoice:
    concept: Annotated[
        list[str] | None,
        listed(_FILTERS, "--concept ID|LABEL", "Only this concept and those below it. Repeatable."),
    ] = None
    place: Annotated[
        list[str] | None,
        listed(
            _FILTERS,
            "--place WORDS",
            "Only with these words in the address or area served. Repeat it for any of several.",
        ),
    ] = None
    near: Annotated[
        str | None,
        listed(
            _FILTERS,
            "--near PLACE|LAT,LON",
            'Only around this town, as in "Leeds, GB", or this point. The nearest come first.',
        ),
    ] = None
    within: Annotated[
        str | None,
        listed(_FILTERS, "--within DISTANCE", "How far from it, such as 30mi. By default 50km."),
    ] = None
    unplaced: Annotated[
        bool, listed(_FILTERS, "--unplaced", "Only with no position, which --near cannot find.")
    ] = False
    site: Annotated[str | None, listed(_FILTERS, "--site SITE", "Only from this site.")] = None
    min_score: Annotated[
        float | None,
        listed(_FILTERS, "--min-score SCORE", "Only with a match of this score or more.", min=0),
    ] = None
    certified: Annotated[
        list[str] | None,
        listed(
            _FILTERS, "--certified NAME", "Only with this certification or licence. Repeatable."
        ),
    ] = None
    has: Annotated[
        list[str] | None,
        listed(
            _FILTERS,
            "--has FIELD",
            "Only with a field such as opening_hours, or a number such as VAT. Repeatable.",
        ),
    ] = None
    founded_by: Annotated[
        int | None, listed(_FILTERS, "--founded-by YEAR", "Only founded in this year or earlier.")
    ] = None
    min_rating: Annotated[
        float | None, listed(_FILTERS, "--min-rating STARS", "Only rated this or more, out of 5.")
    ] = None
    in_language: Annotated[
        str | None, listed(_FILTERS, "--in-language CODE", "Only in this language, such as de.")
    ] = None
    custom: Annotated[
        list[str] | None,
        listed(
            _FILTERS,
            "--custom FIELD=WORDS",
            "Only with these words in a field that your rules add. Repeatable.",
        ),
    ] = None
    shortlisted: Annotated[
        bool, listed(_FILTERS, "--shortlisted", "Only shortlisted providers.")
    ] = False
    in_cluster: Annotated[
        int | None, listed(_FILTERS, "--in-cluster ID", "Only this cluster of `whodoes cluster`.")
    ] = None
    everything: Annotated[
        bool, listed(_FILTERS, "--all", "Include unmatched records and closed places.")
    ] = False
    doubtful: Annotated[
        bool,
        listed(_FILTERS, "--doubtful", "Include the records that are probably not businesses."),
    ] = False
    only_doubtful: Annotated[
        bool, listed(_FILTERS, "--only-doubtful", "Keep only those doubtful records.")
    ] = False

    def as_filters(self) -> "Filters":
        from whodoes.search import Filters

        return Filters(
            concepts=self.concept or (),
            place=self.place,
            near=self.near,
            within=self.within,
            unplaced=self.unplaced,
            site=self.site,
            min_score=self.min_score,
            certified=self.certified or (),
            has=self.has or (),
            founded_by=self.founded_by,
            min_rating=self.min_rating,
            in_language=self.in_language,
            custom=self.custom or (),
            shortlisted=self.shortlisted,
            cluster=self.in_cluster,
            include_unmatched=self.everything,
            include_doubtful=self.doubtful,
            only_doubtful=self.only_doubtful,
        )
