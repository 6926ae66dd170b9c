"""A focused crawl of sites in other languages than the ontology's."""

import pytest

from tests.support.directory import TRADES, page
from whodoes import load_matcher
from whodoes.crawl.topic import ON_TOPIC, Topic
from whodoes.extract import extract


@pytest.mark.parametrize(
    ("on", "off"),
    [
        (
            "Umzüge und Möbeltransporte: so planen Sie Ihren Umzug mit einem Umzugsunternehmen.",
            "Unsere Bäckerei backt jeden Morgen frisches Brot und leckeren Kuchen für Sie.",
        ),
        (
            "Ρυμούλκηση οχημάτων και οδική βοήθεια με γερανοφόρα φορτηγά σε όλη τη χώρα.",
            "Συνταγές για γλυκά και φαγητά που αγαπούν τα παιδιά και όλη η οικογένεια.",
        ),
    ],
)
def test_a_page_is_judged_by_its_subject_and_not_by_its_language(on, off):
    topic = Topic(TRADES, load_matcher(TRADES).encoder)

    def score(text):
        html = f"<title>{text}</title>" + page(f"{text} {text}")
        return topic.page(
            extract(html.encode(), "http://localhost/", content_type="text/html; charset=utf-8"), []
        )[0]

    assert score(on) > ON_TOPIC > score(off)
