import csv
import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from whodoes.cli import app
from whodoes.errors import UsageError


@pytest.fixture
def evaluate(cli, texts_file, ontology_file):
    def run(*arguments, **options):
        given = (texts_file, "--ontology", ontology_file, "--resamples", 20)
        return cli("evaluate", *given, *arguments, **options)

    return run


def test_the_table_shows_matchers_sweeps_and_concepts(evaluate):
    shown = evaluate("--matcher", "ecbr,ecbr-index", "--sweep", "--per-concept").stdout
    lines = [line.split() for line in shown.splitlines()]
    assert ["ecbr", "ecbr-index"] in lines
    assert ["Recall", "50.0", "50.0"] in lines
    assert ["0.8", "33.3", "100.0", "100.0", "50.0", "66.7", "55.6", "0.00"] in lines
    assert [
        "hire",
        "Car",
        "hire",
        "1",
        "2",
        "100.0",
        "100.0",
        "50.0",
        "66.7",
        "55.6",
        "0.00",
    ] in lines


def test_a_seeded_run_repeats_in_all_but_time(evaluate, texts_file, wordnet):
    def untimed(pairs):
        return {key: value for key, value in pairs if key not in ("seconds", "ms_per_record")}

    options = ("--matcher", "sasf,neural,probabilistic", "--train", texts_file, "--seed", 7)
    first, second = (
        json.loads(evaluate(*options, "--json", env=env).stdout, object_pairs_hook=untimed)
        for env in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second
    assert [result["settings"]["published"]["seed"] for result in first["results"]] == [7] * 3


def test_csv_holds_everything_and_no_formula(evaluate, ontology_file, tmp_path):
    ontology_file.write_text(ontology_file.read_text().replace("Car hire", "=Car hire"))
    evaluate("--matcher", "ecbr", "--thresholds", "0.5,1", "-o", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    scopes = ["overall", "low", "high", *["concept"] * 2, *["sweep"] * 2, *["curve"] * 6]
    assert [row["scope"] for row in rows] == scopes
    assert (rows[0]["recall"], rows[4]["label"], rows[5]["threshold"]) == (
        "0.5",
        "'=Car hire",
        "0.5",
    )


def test_the_report_is_one_file_in_which_labels_stay_text(evaluate, ontology_file, tmp_path):
    ontology_file.write_text(ontology_file.read_text() + "<script>x</script>,t,Plumbing,\n")
    evaluate("--matcher", "ecbr:stemmer=lovins", "-o", "report.html")
    page = LexborHTMLParser((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert len(page.css("svg")) == 9 + 7 + 8
    assert not page.css("script, link, [src], a[href]")
    assert "<script>x</script>" in page.body.text()


def test_only_the_methods_that_need_wordnet_stop_without_it(evaluate, tmp_path):
    env = {"WNSEARCHDIR": str(tmp_path)}
    evaluate("--matcher", "ecbr,ecbr-index,probabilistic", env=env)
    assert "wordnet-base" in evaluate("--matcher", "sasf", env=env, exit_code=1).stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("texts.jsonl", "being read"), ("a.pdf", ".csv or .html"), ("nowhere/a.html", "no folder")],
)
def test_an_output_that_cannot_be_written_is_refused(tmp_path, texts_file, name, message):
    with pytest.raises(UsageError, match=message):
        app(["evaluate", str(texts_file), "-o", str(tmp_path / name)])


def test_a_matcher_that_cannot_run_stops_the_others_from_starting(evaluate):
    done = evaluate("--matcher", "ecbr,neural", exit_code=2)
    assert "--train" in done.stderr
    assert "Running" not in done.stderr


def test_classify_prints_the_raw_score(cli, tmp_path):
    (tmp_path / "air.csv").write_text("id,label,alt_labels\nc,air cargo,door to door freight\n")
    (tmp_path / "one.jsonl").write_text('{"text": "door to door removals"}')
    done = cli("classify", "one.jsonl", "--ontology", "air.csv", "--matcher", "ecbr")
    assert json.loads(done.stdout)["ranked"][0]["score"] == 3 / 4


def test_classify_takes_the_research_options(cli, texts_file, ontology_file):
    def matched(*arguments):
        done = cli("classify", texts_file, "--ontology", ontology_file, "--matcher", *arguments)
        return [json.loads(line)["matched"] for line in done.stdout.splitlines()]

    assert matched("ecbr", "--set", "stop_words=english", "--threshold", 0.66)[2] == ["cargo"]
    neural = matched("neural", "--train", texts_file, "--topic-concept", "hire")
    assert neural == [[], [], [], ["hire"], [], []]
