"""Records, ontologies and topics in other languages than English."""

import json
import subprocess
import sys

import pytest

from tests.support.adverts import advert, answer, matched
from whodoes.classify import MatcherSettings, load_matcher
from whodoes.classify.languages import phrase_language, record_language
from whodoes.model import Concept, Record
from whodoes.ontology import Ontology, topic_ontology
from whodoes.text.glossary import translate
from whodoes.text.model_hub import ENGLISH_MODEL, MULTILINGUAL_MODEL, model_folder

DENTIST = advert("Wir kümmern uns um Ihre Zähne: Prophylaxe und Implantate.", "Zahnarztpraxis Lang")
MOVER = advert("Fazemos mudanças residenciais e comerciais em todo o estado.", "Rota Sul")
FINNISH_TAXI = advert("Taksi lentokentälle ja taksikyydit kaupungissa ympäri vuorokauden.")


@pytest.mark.parametrize(
    ("record", "language"),
    [
        (DENTIST, "de"),
        (MOVER, "pt"),
        (FINNISH_TAXI, "fi"),
        (advert("引越しの見積もりは無料です"), "ja"),
        (advert("Removals and storage across the county", "Müller & Söhne Umzüge"), "en"),
        (advert("Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod"), "en"),
        (Record("Garcia Hermanos"), "en"),
        (advert("Miele, Bosch, Siemens, Gaggenau, Liebherr, Neff", "Hill Appliances"), "en"),
        (advert("Dachdecker, Zimmerei, Gerüstbau, Spenglerei", "Hill"), "de"),
        (advert("Maalaus, Remontit, Putkityöt, Sähkötyöt"), "fi"),
        (Record("Schreinerei Geling", tags=("Alfons Geling",), context="Gewerbe"), "de"),
        (Record("Kowalski Wisniewski’s"), "en"),
        (advert("Plumber. www.vanderwesthuizen-oosthuizen.example"), "en"),
        (advert("jose.hernandez@gutierrezhermanos.example"), "en"),
    ],
)
def test_the_language_is_told(record, language):
    assert record_language(record) == language


def test_a_foreign_name_alone_does_not_ask_for_the_multilingual_encoder(monkeypatch):
    leaves = [Concept("teeth", "Dentists", definition="Dental care"), Concept("taxi", "Taxis")]
    matcher = load_matcher(Ontology("trades", leaves))
    monkeypatch.setattr("whodoes.classify.semantic.model_folder", pytest.fail)
    name, credit = "দাঁতের ডাক্তার ঢাকা", ("Open Places (CC0)",)
    records = [
        Record(name, tags=("dentist",), licences=credit),
        Record(name, tags=("dental clinic",)),
        Record("Стоматология Улыбка", tags=("professional services",), licences=credit),
        Record(name, licences=credit),
    ]
    found = [[match.concept_id for match in each.matched] for each in matcher.classify(records)]
    assert found == [["teeth"], ["teeth"], ["teeth"], []]


@pytest.mark.parametrize("topic", ["tech", "chassis", "ventilation", "galvanizing", "basketball"])
def test_an_english_topic_is_not_taken_for_a_foreign_term_with_its_stem(topic):
    assert phrase_language(topic) == "en"


@pytest.mark.parametrize("topic", ["avocats", "idraulici", "advocaten", "Urologe", "Umzugsfirmen"])
def test_a_foreign_topic_is_known_in_the_plural_and_as_a_compound(topic):
    assert phrase_language(topic) != "en"


def test_the_glossary_finds_inflected_words_compounds_and_unspaced_terms():
    assert "dentist" in translate("Unsere Zahnärzte", "de")
    assert "dentist" in translate("駅前の歯科医院です", "ja")
    assert "moving company" in translate("Ihr Umzugsunternehmensberater", "de")
    assert "moving company" in translate("Umzugsunternehmen" + "ab" * 100_000, "de")
    assert translate("Wir sind für Sie da", "de") == translate("hammaslääkäri", "fi") == []


def test_a_foreign_record_gets_its_trade_and_is_rejected_by_others(matcher):
    assert matched(matcher, MOVER) == ["removals"]
    assert matched(matcher, DENTIST) == []


def test_a_language_that_the_glossary_lacks_is_not_screened_out(carriers):
    chosen = load_matcher(carriers)
    assert matched(chosen.screen, FINNISH_TAXI) == []
    assert matched(chosen, FINNISH_TAXI) == ["taxi"]


def test_a_foreign_record_is_no_translator(settings):
    chosen = load_matcher(topic_ontology(["translation services", "dentists"]), settings)
    assert [match.label for match in answer(chosen, DENTIST).matched] == ["dentists"]
    assert matched(chosen, MOVER) == []


@pytest.mark.parametrize("topic", ["Zahnarzt", "стоматолог"])
def test_a_foreign_topic_finds_records_in_any_language(settings, topic):
    chosen = load_matcher(topic_ontology([topic]), settings)
    for record in (DENTIST, advert("Family dental practice")):
        assert [match.label for match in answer(chosen, record).matched] == [topic]
    assert matched(chosen, MOVER) == matched(chosen, "Car repairs") == []


def test_a_foreign_ontology_classifies_english_records():
    labels = ["Hammaslääkärit ja hammashoito", "Asianajotoimistot ja lakipalvelut"]
    chosen = load_matcher(Ontology("fi", [Concept(str(n), x) for n, x in enumerate(labels)]))
    assert matched(chosen, "Dentists and dental care") == ["0"]
    assert matched(chosen, "Law firm offering legal services") == ["1"]
    assert matched(chosen, "Roof repairs and guttering") == []


def test_english_text_loads_neither_the_identifier_nor_the_glossary():
    code = (
        "import sys, whodoes as w; from whodoes.text import glossary;"
        "record = w.Record('Kestrel Ltd', descriptions=('Refrigerated freight, cold storage',));"
        "w.load_matcher(w.load_ontology('transport'), 'fast').classify([record]);"
        "print('py3langid' in sys.modules, glossary._rows.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"0"]


@pytest.mark.parametrize("model", [ENGLISH_MODEL, MULTILINGUAL_MODEL])
def test_a_chosen_model_gets_other_languages_only_if_it_knows_them(carriers, model):
    chosen = load_matcher(carriers, MatcherSettings(model=str(model_folder(model))))
    assert matched(chosen, FINNISH_TAXI) == ["taxi"]


def test_without_the_multilingual_model_the_affected_records_are_named(
    cli, serve, carriers_file, tmp_path
):
    english = model_folder(ENGLISH_MODEL).parents[1]
    (tmp_path / "hub").mkdir()
    (tmp_path / "hub" / english.name).symlink_to(english)
    lines = [record.to_json() for record in (advert("Book a cab", "Harbour Cars"), MOVER)]
    (tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, lines)))
    env = {"HF_ENDPOINT": serve({}).origin, "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = cli("classify", "texts.jsonl", "--ontology", carriers_file, env=env)
    assert f"Cannot download the model {MULTILINGUAL_MODEL.name}" in done.stderr
    assert "'Rota Sul' (language: pt)" in done.stderr
    assert "Harbour Cars" not in done.stderr
    found = [json.loads(line)["matched"] for line in done.stdout.splitlines()]
    assert found == [["taxi"], ["removals"]]
    done = cli("classify", "texts.jsonl", "--topic", "Hammaslääkärit ja hammashoito", env=env)
    assert "all records go to the fast matcher" in done.stderr
