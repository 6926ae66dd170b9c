"""Fit the models of extraction, report their cross-validation by site, and write their weights."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from training.extraction.corpus import FOLDS, load
from training.extraction.examples import examples
from training.extraction.fitting import Choice, Example, Prior, fit_logistic, fit_ranking
from training.extraction.names import fit_names, labelled_texts
from training.extraction.priors import PRIORS
from training.extraction.report import report
from training.extraction.steps import STEPS, Reading, add_listings
from whodoes.extract.models import LINEAR_MODELS, Models, NameModel

WEIGHTS = Path(__file__).parents[2] / "src" / "whodoes" / "extract" / "weights"


def fit(readings: list[Reading], models: list[Models]) -> list[Models]:
    """Fit each model without each fold, and last with all. `models` have their name models."""
    add_listings(readings)
    for step, outdated in STEPS:
        name = step.__name__
        rows = [(reading.site.fold, row) for reading in readings for row in step(reading)]
        solve = fit_ranking if isinstance(rows[0][1], Choice) else fit_logistic
        if name in ("listing", "record"):
            rows = _stressed(rows, PRIORS[name])
        models = [
            replace(each, **{name: solve([row for at, row in rows if at != fold], PRIORS[name])})
            for fold, each in enumerate(models)
        ]
        for reading in readings:
            reading.use(models[reading.site.fold], forget=outdated)
    return models


def _stressed(rows: list[tuple[int, Example]], prior: Prior) -> list[tuple[int, Example]]:
    """Weigh more the invented examples that are barely right: each stands for a kind of page."""
    for _ in range(2):
        model = fit_logistic([row for _, row in rows], prior)

        def is_barely_right(row: Example, model=model) -> bool:
            return (2 * row.label - 1) * (model.score(row.features) + row.offset) < 0.5

        rows = [
            (at, row._replace(weight=2 * row.weight) if at < 0 and is_barely_right(row) else row)
            for at, row in rows
        ]
    return rows


def write(folder: Path, models: Models, name_weights: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    linear = {name: getattr(models, name).weights for name in LINEAR_MODELS}
    (folder / "linear.json").write_text(json.dumps(linear, indent=1) + "\n", "utf-8")
    (folder / "names.bin").write_bytes(name_weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder with sites/, pages/, files/ and labels/"
    )
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where to write the weights")
    parser.add_argument("--folds", type=Path, help="also write here each fold's sites and weights")
    parser.add_argument("--verbose", action="store_true", help="list the sites with a fault")
    options = parser.parse_args()

    sites = load(options.data) + examples()
    name_weights = fit_names(labelled_texts(sites, options.data))
    models = [Models(NameModel(weights.tolist())) for weights in name_weights]
    readings = [Reading(site, models[site.fold]) for site in sites]
    models = fit(readings, models)
    print(*report(readings, verbose=options.verbose), sep="\n")
    write(options.output, models[-1], name_weights[-1].tobytes())
    for fold in range(FOLDS) if options.folds else ():
        write(options.folds / str(fold), models[fold], name_weights[fold].tobytes())
        left_out = [f"{site.source}/{site.name}\n" for site in sites if site.fold == fold]
        (options.folds / str(fold) / "left-out.txt").write_text("".join(left_out), "utf-8")


if __name__ == "__main__":
    main()
