"""Precision and recall of the qualifying fields on whole company sites, and what they cost.

WHODOES_TEST_DATA names the folder with sites/. The labels are a JSON file that gives, by site and
by field, a list of the right values. One that starts with "?" is neither right nor wrong.
"""

import json
import os
import time
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

from benchmarks.common import parser
from training.extraction.corpus import Site, load
from whodoes.extract import extract
from whodoes.extract.html import context
from whodoes.extract.html.qualifying import Qualifiers
from whodoes.extract.models import fitted_models
from whodoes.extract.site.judgment import judge_site
from whodoes.extract.site.qualifying import with_site_qualifications
from whodoes.model import FIELDS, QUALIFYING, Record

SPENT: dict[str, float] = defaultdict(float)


def timed(method):
    def run(*arguments):
        started = time.process_time()
        result = method(*arguments)
        SPENT["qualifying"] += time.process_time() - started
        return result

    return run


class TimedQualifiers(Qualifiers):
    def __init__(self, page, regions):
        page.anchors  # noqa: B018 - the rest of extraction needs them anyway
        timed(super().__init__)(page, regions)

    of_owner = timed(Qualifiers.of_owner)
    of_cards = timed(Qualifiers.of_cards)
    of_profile = timed(Qualifiers.of_profile)


def read(site: Site) -> list:
    bodies = [(page.html.encode(errors="replace"), page.url) for page in site.pages]
    started = time.process_time()
    found = [extract(body, url, content_type="text/html; charset=utf-8") for body, url in bodies]
    SPENT["all"] += time.process_time() - started
    return found


def company(site: Site) -> Record:
    """Return the qualifying fields of a site's owner, as a crawl settles them."""
    evidence = [page.evidence for page in read(site) if page.evidence]
    judgment = judge_site(evidence, fitted_models())
    own = [page.company for page in evidence if not judgment.revision.finds_any(page)]
    return with_site_qualifications(Record(judgment.owner.name), own)


def fits(field: str, label: str, value: str) -> bool:
    """A label may be a part of a list's value, such as a profile's URL without its scheme."""
    label, value = label.removeprefix("?").lower(), value.lower()
    return label in value if FIELDS[field].many else label == value


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("labels", type=Path)
    arguments.add_argument("-v", "--verbose", action="store_true", help="print each mistake")
    options = arguments.parse_args()
    labels = json.loads(options.labels.read_text("utf-8"))
    sites = load(Path(os.environ["WHODOES_TEST_DATA"]))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with patch.object(context, "Qualifiers", TimedQualifiers):
        for site in (each for each in sites if each.name in labels):
            record = company(site)
            for field in QUALIFYING:
                truth, found = (
                    labels[site.name].get(field, []),
                    FIELDS[field].texts(getattr(record, field)),
                )
                wanted = [label for label in truth if not label.startswith("?")]
                missed = [x for x in wanted if not any(fits(field, x, value) for value in found)]
                wrong = [x for x in found if not any(fits(field, label, x) for label in truth)]
                counts[field].update(
                    right=len(wanted) - len(missed), missed=len(missed), wrong=len(wrong)
                )
                if options.verbose and (missed or wrong):
                    print(f"{site.name} {field}: missed {missed}, wrong {wrong}")
        report_cost("company sites")
        for site in (each for each in sites if each.listed):
            read(site)
        report_cost("listings and profiles")
    for field, count in counts.items():
        right = count["right"]
        found, labelled = right + count["wrong"], right + count["missed"]
        print(f"{field}: {right} right of {found} found and {labelled} labelled")


def report_cost(pages: str) -> None:
    share = SPENT["qualifying"] / SPENT["all"]
    print(f"On {pages}, they take {share:.1%} of {SPENT['all']:.1f} s of extraction.")
    SPENT.clear()


if __name__ == "__main__":
    main()
