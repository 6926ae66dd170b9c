"""A site's wrapper must give what detection gives, only sooner."""

import gc
import json
import logging
import random
import re
from dataclasses import replace
from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from whodoes.demo import build_site
from whodoes.extract import extract
from whodoes.extract.html.document import Document
from whodoes.extract.html.links import find_links
from whodoes.extract.html.template import MAX_FAILURES, Knowledge, Wrapper
from whodoes.extract.html.wrapper.replay import replay

URL = "https://www.guide.example/freight?page=2"
CARDS = {
    "blocks": '<div class="card"><h3>{name}</h3><p class="about">{about}</p>'
    '[<p><i class="icon-pin"></i>{street}, {town}</p>][<p class="tel">{phone}</p>]'
    '[<a href="{site}">Website</a>]</div>',
    "linked": '<article class="hit"><h2><a href="/firm/{slug}">{name}</a></h2>[<div>{about}</div>]'
    '<address>{street}<br>{town}</address>[<a href="tel:{phone}">Call</a>]'
    '[<a href="mailto:hello@{slug}.example">Email</a>]<p class="tags">{tag}</p></article>',
    "labelled": "<li><strong>{name}</strong><br>{about}<br>{street}, {town}<br>"
    "<b>Phone:</b> {phone}[<br><b>Fax:</b> {fax}][<br>www.{slug}.example]</li>",
    "rows": '<tr><td><a href="{site}">{name}</a></td><td>{street}, {town}</td>'
    "<td>{phone}</td></tr>",
    "siblings": "<h3>{name}</h3><p>{about}</p><p>{street}, {town}<br>Phone: {phone}</p><hr>",
}
AROUND = {
    "labelled": "<ul>{}</ul>",
    "rows": "<table><tr><th>Company</th><th>Address</th><th>Phone</th></tr>{}</table>",
}
ABOUT = [
    "We carry chilled and frozen food between the ports and inland towns, every day of the year.",
    "Customs clearance and bonded storage for importers, with 3 sheds by the wharf since 1987.",
    "Heavy haulage with pilots and permits arranged. Serving Dubbo, Orange and the Central West.",
    "I was very happy with the friendly driver and would highly recommend them to all my friends.",
    "Parcels picked up and delivered on the same day.",
    "Pallets &amp; cartons moved by people who answer the phone, and who turn up when they say so.",
]
TOWNS = ["Dubbo NSW 2830", "Port Melbourne VIC 3207", "Perth WA 6000", "Mount Isa QLD 4825"]


def card(markup, chance):
    word = "".join(chance.choices(["ka", "lo", "mir", "ten", "vo", "dus", "rel", "pa"], k=4))
    markup = re.sub(r"\[(.*?)]", lambda part: part[1] if chance.random() < 0.8 else "", markup)
    return markup.format(
        name=f"{word.title()} {chance.choice(['Freight', 'Pty Ltd', '&amp; Sons', 'Cargo'])}",
        slug=word,
        about=chance.choice(ABOUT),
        street=f"{chance.randint(1, 400)} Wattle {chance.choice(['Street', 'Road', 'Ave'])}",
        town=chance.choice(TOWNS),
        phone=f"(02) 9{chance.randint(100, 999)} {chance.randint(1000, 9999)}",
        fax=f"02 8{chance.randint(100, 999)} {chance.randint(1000, 9999)}",
        site=f"https://www.{word}.example/",
        tag=chance.choice(["Couriers", "Warehousing", "Removals", "Crane hire"]),
    )


def listing(style, seed, extra=""):
    chance = random.Random(seed)
    cards = "\n".join(card(CARDS[style], chance) for _ in range(12))
    menu = "".join(f'<li><a href="/topic/{n}">Topic {n}</a></li>' for n in range(12))
    return (
        f'<html lang="en-AU"><title>Freight companies</title><header><ul>{menu}</ul></header>'
        f"<main><h1>Freight companies</h1><p>Showing 13-24 of 96</p>"
        f"<section>{AROUND.get(style, '{}').format(cards)}</section>{extra}</main>"
        f'<footer><ul>{menu}</ul><a href="?page=3">Next</a> Call (02) 9000 0000</footer>'
    )


def learned(style):
    template = None
    for seed in range(40):
        template = extract(listing(style, seed).encode(), URL, template=template).template
        template = json.loads(json.dumps(template))
    return template


@pytest.fixture(scope="module")
def templates():
    return {style: learned(style) for style in CARDS}


def is_replayed(html, template, url=URL):
    page = Document(html, url)
    return replay(page, None, Knowledge.of(template), find_links(page).controls) is not None


def assert_same_both_ways(html, template, url=URL):
    unwrapped = replace(Knowledge.of(template), wrapper=Wrapper(failures=MAX_FAILURES)).template()
    quick, full = (extract(html.encode(), url, template=one) for one in (template, unwrapped))
    assert [record.to_json() for record in quick.records] == [r.to_json() for r in full.records]
    assert replace(quick, template=None) == replace(full, template=None)
    return quick


@pytest.mark.parametrize("style", CARDS)
def test_a_wrapper_settles_small_and_reads_later_pages(templates, style):
    template = templates[style]
    assert len(json.dumps(template)) < 3_000
    for seed in range(200, 205):
        html = listing(style, seed)
        assert is_replayed(html, template)
        found = assert_same_both_ways(html, template)
        assert (len(found.records), found.stated_total) == (12, 96)
        assert found.next_url == "https://www.guide.example/freight?page=3"
        assert found.template == template


ODDITIES = [
    "<p>Open 9:00 to 17:00</p>",
    "<span>Sponsored</span>",
    " Ring 0412 345 678 today",
    "<br>Unit 4",
    " sales@elsewhere.example ",
    " see www.elsewhere.example ",
    '<a href="https://www.elsewhere.example/">Partner</a>',
    '<a href="/firm/other">More</a>',
    '<a href="?page=9">Next</a>',
    '<img src="flag.png" alt="Australia">',
    '<span data-phone="02 9111 2222"></span>',
    "<em>cold</em>",
    "<!-- note -->",
    " | Sydney",
    " (02) 9777 8888",
    "<blockquote>They were quick and careful, and nothing at all was broken.</blockquote>",
    "$40",
    "...",
    "<div class=card><h3>Odd Freight Pty Ltd</h3>(02) 9333 4444</div>",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(CARDS)), st.integers(0, 10**6), st.sampled_from(ODDITIES))
def test_anything_put_anywhere_reads_the_same_both_ways(templates, style, seed, oddity):
    html, chance = listing(style, seed), random.Random(seed)
    at = chance.choice([tag.start() for tag in re.finditer("<", html)][30:])
    changed = html[:at] + oddity + html[at:]
    widened = assert_same_both_ways(changed, templates[style]).template
    assert_same_both_ways(changed, widened)
    assert_same_both_ways(listing(style, seed + 1), widened)


def test_a_new_field_is_read_by_detection_and_then_learned(templates):
    def with_areas(seed):
        return listing("rows", seed).replace("</td></tr>", "<p>Fax: 02 8111 2222</p></td></tr>", 2)

    assert not is_replayed(with_areas(50), templates["rows"])
    found = assert_same_both_ways(with_areas(50), templates["rows"])
    assert found.records[0].faxes == ("+61281112222",)
    assert is_replayed(with_areas(51), found.template)


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ("<p>Zed Cargo, phone (02) 9555 1234</p>", "contacts outside the cards"),
        (
            '<script type="application/ld+json">'
            '{"@type": "LocalBusiness", "name": "Zed Cargo", "telephone": "0295551234"}</script>',
            "structured data",
        ),
    ],
)
def test_other_evidence_is_left_to_detection(templates, caplog, extra, reason):
    with caplog.at_level(logging.DEBUG, "whodoes.extract"):
        assert_same_both_ways(listing("blocks", 60, extra), templates["blocks"])
    assert reason in caplog.text


@pytest.mark.parametrize(
    "damage", [{"cards": ["div[[["]}, {"cards": [7]}, {"steps": []}, {"frame": ["*", ""]}]
)
def test_a_damaged_wrapper_costs_no_records(templates, damage):
    template = templates["blocks"] | {"wrapper": templates["blocks"]["wrapper"] | damage}
    assert len(assert_same_both_ways(listing("blocks", 70), template).records) == 12


def test_the_demo_site_reads_the_same_both_ways():
    template, replayed = None, 0
    for path, html in build_site().pages.items():
        if "<html" in html:
            url = f"https://directory.fablecoast.example{path}"
            replayed += is_replayed(html, template, url)
            template = assert_same_both_ways(html, template, url).template
    assert replayed > 0
    assert len(json.dumps(template)) < 10_000


def test_a_page_is_freed_without_the_garbage_collector(templates):
    def trees():
        return sum(isinstance(thing, LexborHTMLParser) for thing in gc.get_objects())

    gc.disable()
    try:
        before = trees()
        for template in (None, templates["blocks"]):
            assert extract(listing("blocks", 99).encode(), URL, template=template).records
        assert trees() == before
    finally:
        gc.enable()


@pytest.mark.parametrize("href", ["/topic/{n}", "topic-{n}", "?topic={n}"])
def test_a_menu_that_recurs_leads_to_the_right_places_from_each_page(href):
    menu = "".join(f'<a href="{href.format(n=n)}">Topic {n}</a>' for n in range(10))
    for url in (f"https://{host}.example/{folder}/" for host in "ab" for folder in "wxyz"):
        links = extract(f'<nav>{menu}</nav><a href="/end">End</a>'.encode(), url).links
        expected = [urljoin(url, href.format(n=n)) for n in range(10)] + [urljoin(url, "/end")]
        assert [link.url for link in links] == expected
