import json
import os
import subprocess
import sys
from collections import Counter
from urllib.parse import urlsplit

import phonenumbers
import pytest
from selectolax.lexbor import LexborHTMLParser

from whodoes.errors import FileError


@pytest.fixture(scope="module")
def trees(site):
    others = ("/robots.txt", "/sitemap.xml")
    return {path: LexborHTMLParser(html) for path, html in site.pages.items() if path not in others}


@pytest.fixture(scope="module")
def texts(trees):
    return {path: tree.css_first("main").text() for path, tree in trees.items()}


def links(tree):
    return [anchor.attributes["href"] for anchor in tree.css("a")]


def test_it_is_a_few_hundred_pages_with_transport_as_the_largest_trade(site):
    trades = Counter(business.trade for business in site.businesses)
    assert 300 <= len(site.pages) <= 400
    assert 0.35 < trades["transport"] / trades.total() < 0.45
    assert min(trades[trade] for trade in ("mining", "health", "other")) >= 40


def test_another_process_builds_the_same_site(site):
    script = "import json, whodoes.demo as d; print(json.dumps(d.build_site().pages))"
    env = os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", script], env=env)
    assert list(json.loads(output).items()) == list(site.pages.items())


def test_every_page_says_that_it_is_invented(site):
    assert [path for path, page in site.pages.items() if "is invented" not in page] == []


def test_links_from_the_home_page_reach_every_page_and_none_is_broken(trees):
    found = ["/"]
    for path in found:
        found += {link for link in links(trees[path]) if link.startswith("/")} - set(found)
    assert set(found) == set(trees)


def test_no_link_leads_to_a_real_host(trees):
    outward = {link for tree in trees.values() for link in links(tree) if link[0] != "/"}
    hosts = [urlsplit(link).hostname or link for link in outward if not link.startswith("tel:")]
    assert hosts
    assert all(host.endswith(".example") for host in hosts)


def test_phones_are_valid_and_reserved_for_fiction(site):
    for phone in (phone for business in site.businesses for phone in business.phones):
        assert phone.startswith(("+6125550", "+6127010"))
        assert phonenumbers.is_valid_number(phonenumbers.parse(phone))


def test_no_two_businesses_share_a_name_a_description_or_a_phone(site):
    values = Counter(v for b in site.businesses for v in (b.name, b.description, *b.phones))
    assert [value for value, count in values.items() if count > 1] == []


def test_the_truth_names_exactly_the_pages_that_show_a_business(site, texts):
    for business in site.businesses:
        endings = [f"{phone[4:8]} {phone[8:]}" for phone in business.phones]
        showing = {path for path, text in texts.items() if any(end in text for end in endings)}
        assert showing == set(business.paths)
        assert all(business.name in texts[path] for path in showing)


def test_all_that_the_truth_says_can_be_read_on_the_site(site, texts):
    for business in site.businesses:
        text = " ".join(texts[path] for path in business.paths)
        addresses = [branch.address for branch in business.branches]
        facts = [business.description, business.email, business.website, *addresses]
        assert [fact for fact in facts if fact and fact not in text] == []


def test_some_businesses_have_two_branches_two_categories_or_two_services(site):
    for several in ("branches", "categories", "concepts"):
        assert sum(len(getattr(business, several)) > 1 for business in site.businesses) >= 5


def test_structured_data_agrees_with_the_truth(site, trees):
    owners = {phone: business.name for business in site.businesses for phone in business.phones}
    blocks = [json.loads(script.text()) for tree in trees.values() for script in tree.css("script")]
    assert blocks
    assert all(owners[block["telephone"]] == block["name"] for block in blocks)


def test_the_truth_file_has_a_line_for_each_business(site, tmp_path):
    site.write_truth(tmp_path / "truth.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "truth.jsonl").read_bytes().splitlines()]
    truth = {line.pop("name"): line for line in lines}
    assert len(truth) == len(lines) == len(site.businesses)
    assert truth["Icebox Express"].keys() == {"phones", "address", "concepts", "ontology"}
    assert truth["Icebox Express"]["ontology"] == "transport"
    assert len(truth["Icebox Express"]["phones"]) == 2
    assert truth["Crumb Bakery"]["ontology"] is None
    assert truth["Crumb Bakery"]["concepts"] == []


def test_a_truth_file_that_cannot_be_written_is_named(site, tmp_path):
    with pytest.raises(FileError, match="missing"):
        site.write_truth(tmp_path / "missing" / "truth.jsonl")
