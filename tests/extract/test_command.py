"""`whodoes extract`, with rules, explanations and URLs."""

import json

import pytest

import whodoes
from tests.extract.pages import CARD, FULL, NEGATIVES, URL, US, names, page, read
from tests.support.server import redirect
from whodoes.errors import FileError, UsageError
from whodoes.extract import explain, load_rules

RULES = """[[site]]
url = "www.guide.example/l/*"
record = "div.item"
name = "a:last-child @href"
phone = "p:nth-of-type(3)"
profile_url = "h3 a"
next = "nav li:nth-child(2) a"
"""


def rules_from(tmp_path, text, encoding="utf-8"):
    (tmp_path / "rules.toml").write_text(text, encoding)
    return load_rules(tmp_path / "rules.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_override_detection_where_they_fit(tmp_path, encoding):
    rules = rules_from(tmp_path, RULES, encoding)
    found = read(page(CARD(US)), rules=rules)
    record = found.records[1]
    assert (record.name, record.phones) == ("/b/blueheron", ("+12075550152",))
    assert (record.profile_url, record.found_by["name"]) == (
        "https://www.guide.example/b/blueheron",
        "rules",
    )
    assert found.next_url == "https://www.guide.example/all"
    assert names(page(CARD(US)), "https://other.example/l/1", rules=rules)[1] == "Blue Heron"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[site]\n", "not valid TOML"),
        pytest.param("a = " + "9" * 5_000, "not valid TOML", id="a huge number"),
        ("", r"no \[\[site\]\] table"),
        (RULES + 'phones = "p"', "Did you mean 'phone'"),
        (RULES + "fax = 3", "must be a text"),
        (RULES + 'fax = "p >> ["', "not a CSS selector"),
        ('[[site]]\nurl = "*"', "add record and name"),
    ],
)
def test_bad_rules_are_explained(tmp_path, text, message):
    with pytest.raises(FileError, match=message):
        rules_from(tmp_path, text)


@pytest.mark.parametrize("shape", ["cards", "table with headers", "hashed classes", "accordion"])
def test_an_explanation_is_a_rules_file_that_works(tmp_path, shape):
    html = page(FULL[shape](US))
    rules = rules_from(tmp_path, "\n".join(explain(html.encode(), URL)))
    records = read(html, rules=rules).records
    assert [record.name for record in records] == [business.name for business in US]
    assert {record.found_by["address"] for record in records} == {"rules"}


def test_control_characters_on_a_page_do_not_spoil_its_explanation(tmp_path):
    html = page(CARD(US).replace("Heron", "Her\x1bon"))
    assert rules_from(tmp_path, "\n".join(explain(html.encode(), URL)))


def test_an_explanation_says_why_nothing_was_found(cli, tmp_path):
    title, content = NEGATIVES["property"]
    (tmp_path / "homes.html").write_text(page(content, title), "utf-8")
    output = cli("extract", "homes.html", "--explain").stdout
    assert "Records: none" in output
    assert "properties" in output.partition("against:")[2].splitlines()[0]


def test_a_file(cli, tmp_path):
    (tmp_path / "a.html").write_text(page(CARD(US) + '<a href="18">Next</a>'), "utf-8")
    answer = json.loads(cli("extract", "a.html", "--url", URL).stdout)
    assert answer["next"] == "https://www.guide.example/l/18"
    assert [record["url"] for record in answer["records"]] == [URL] * len(US)


def test_a_url_is_fetched_within_robots_txt(cli, serve):
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/old": redirect("/list"),
            "/list": page(CARD(US)),
            "/sneaky": redirect("/private"),
        }
    )
    records = json.loads(cli("extract", f"{site.url}old").stdout)["records"]
    assert (len(records), records[0]["url"]) == (len(US), f"{site.url}list")
    assert "robots.txt" in cli("extract", f"{site.url}sneaky", exit_code=1).stderr
    assert "404" in cli("extract", f"{site.url}gone", exit_code=1).stderr
    assert "/private" not in site.paths


def test_wrong_use(cli):
    assert "Cannot read" in cli("extract", "missing.html", exit_code=1).stderr
    assert "region" in cli("extract", "a.html", "--region", "Oz", exit_code=2).stderr
    assert "web address" in cli("extract", "ftp://a.example/", exit_code=2).stderr


def test_the_public_function_takes_text_and_a_rules_file(tmp_path):
    html = page(CARD(US).replace("Heron", "Héron"), head='<meta charset="koi8-r">')
    found = whodoes.extract_page(html, URL)
    assert (found.title, found.records[1].name) == ("Pine Coast Guide", "Blue Héron")
    rules_from(tmp_path, RULES)
    found = whodoes.extract_page(html.encode(), URL, rules=str(tmp_path / "rules.toml"))
    assert found.next_url == "https://www.guide.example/all"
    with pytest.raises(UsageError, match="not a web address"):
        whodoes.extract_page(html, "guide.example")
