"""Topics, settings and keywords."""

import re

import pytest

from whodoes import CrawlSettings, Measure, TeamSettings, load_ontology
from whodoes.errors import UsageError
from whodoes.research.teams import joined_ontology, keywords
from whodoes.research.teams.keywords import KeywordFinder, top_terms
from whodoes.research.teams.settings import with_assignments


def labels(ontology):
    return {leaf.label for leaf in ontology.leaves}


def test_the_joined_ontology_has_the_leaves_of_every_team():
    joined = joined_ontology(["Transport", "mining", "health", "cold storage，mining"])
    parts = [load_ontology(name) for name in ("transport", "mining", "health")]
    assert len(joined.leaves) == sum(len(part.leaves) for part in parts) + 2
    assert labels(joined) >= {"cold storage", "mining"}


def test_one_teams_branch_is_not_anothers_background():
    first, second, third, *_ = load_ontology("transport").children("transport")
    joined = joined_ontology([f"transport:{first.id}", f"transport: {second.label}", "coal"])
    assert [root.label for root in joined.roots] == [first.label, second.label, "coal"]
    assert [c.id in joined.background for c in (first, second, third)] == [False, False, True]


def test_a_topic_never_opens_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trades").write_text("Secret\n  Hidden\n")
    assert labels(joined_ontology(["trades", "./trades"])) <= {"trades", "./trades"}


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        ("", "is no topic"),
        (" , ;", "is no topic"),
        ("trades.ttl", "is no topic"),
        ("transprot:rail", "is no topic"),
        ("transport:road-fright", "Did you mean 'road-freight'"),
        (", ".join(f"k{n}" for n in range(65)), "at most 64"),
    ],
    ids=range(6),
)
def test_a_wrong_topic_is_refused(topic, message):
    with pytest.raises(UsageError, match=message):
        joined_ontology([topic])


def test_a_mistyped_ontology_is_a_keyword_with_a_warning(caplog):
    assert labels(joined_ontology(["transprot"])) == {"transprot"}
    assert "The built-in ontology is 'transport'" in caplog.text


def test_settings_are_changed_by_name():
    changed = with_assignments(TeamSettings(("a",)), ["Alpha = 0.6", "queue-limit=9", "mode=sum"])
    assert changed == TeamSettings(("a",), measure=Measure(alpha=0.6, mode="sum"), queue_limit=9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("w=1.5", "from 0 to 1"),
        ("beta=nan", "from 0 to 1"),
        ("agents=0", "from 1 to 8"),
        ("probation=2.5", "like probation=20"),
        ("alpha", "like alpha=0.8"),
        ("alpah=1", "Did you mean 'alpha'"),
        ("mode=median", "Unknown mode"),
    ],
)
def test_a_wrong_setting_is_refused(change, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        with_assignments(TeamSettings(("a",)), [change])


def test_teams_are_few_and_focused():
    with pytest.raises(UsageError, match="from 1 to 8 topics"):
        TeamSettings(("a",) * 9)
    with pytest.raises(UsageError, match="Leave out `strategy`"):
        CrawlSettings(strategy="breadth", teams=TeamSettings(("a",)))


def test_a_keyword_is_found_in_any_form_but_only_whole():
    page = KeywordFinder("We keep Cold Stores, and hire drilling rigs.")
    wanted = ["cold store", "drill", "rig hire", "old", "the"]
    assert [keyword for keyword in wanted if page.has(keyword)] == ["cold store", "drill"]


def test_chinese_is_cut_into_words():
    page = KeywordFinder("我们提供煤矿安全产品和服务")
    assert [word for word in ("煤矿", "服务", "和服") if page.has(word)] == ["煤矿", "服务"]


def test_without_the_segmenter_chinese_is_still_found(monkeypatch):
    monkeypatch.setattr(keywords, "segmenter", lambda: None)
    assert KeywordFinder("我们提供煤矿安全产品").has("煤矿安全")


def test_the_top_terms_are_subjects_and_not_the_menu():
    subjects = ["coal, coal", "coal and coal drills", "drills, drills, a drill", "ore ore ore ore"]
    pages = [KeywordFinder(f"Home Contact Login. It was {text}, it was.") for text in subjects]
    assert top_terms(pages, 2) == ["coal", "drills"]


def test_on_a_listing_the_top_terms_are_those_of_its_descriptions():
    listing = KeywordFinder(
        "Phone Street Haulage. Phone Street Cranes.", descriptions="Haulage\nCranes"
    )
    assert top_terms([listing, listing, KeywordFinder("About us")], 5) == ["cranes", "haulage"]
