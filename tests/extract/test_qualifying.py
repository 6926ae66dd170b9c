"""The fields by which buyers qualify a supplier, from pages, lists and rules."""

import json
import random

import pytest
from stdnum.au import abn

from tests.support.directory import name
from whodoes import extract_page
from whodoes.errors import FileError
from whodoes.extract.qualifying.hours import declared_hours
from whodoes.extract.qualifying.labelled import read_value
from whodoes.model import QUALIFYING


def own_page(main="", footer="", path="", head="", lang="en", host="harbourfreight.example"):
    html = f"""<html lang="{lang}"><head><title>Kestrel Haulage Ltd</title>{head}</head><body>
    <nav><a href="/about">About us</a> <a href="/services">Services</a>
    <a href="/contact">Contact</a></nav><main><h1>Kestrel Haulage Ltd</h1>
    <p>We offer refrigerated transport and warehousing for food producers across the north.</p>
    <p>Call us on 0113 496 0000</p><p>4 Dock Road, Leeds LS10 1AB</p>{main}</main>
    <footer><p>© 2024 Kestrel Haulage Ltd</p>{footer}</footer></body></html>"""
    [record] = extract_page(html, f"https://{host}/{path}").records
    assert record.kind == "company"
    return record


NUMBERS = {
    "ABN: 51 824 753 556": "ABN 51824753556",
    "A.C.N. 004 085 616": "ACN 004085616",
    "Registered in England and Wales No. 4366849": "UK company 04366849",
    "Company registration number: SC083026": "UK company SC083026",
    "VAT Reg. No. 980 7806 84": "VAT GB980780684",
    "Umsatzsteuer-Identifikationsnummer gemäß § 27 a UStG:<br>DE 136 695 976": "VAT DE136695976",
    "UID-Nr.: ATU13585627": "VAT ATU13585627",
    "BTW: NL004495445B01": "VAT NL004495445B01",
    "N° TVA intracommunautaire : FR 40 303 265 045": "VAT FR40303265045",
    "P.IVA e C.F. 00743110157": "VAT IT00743110157",
    "NIP: 856-734-62-15": "VAT PL8567346215",
    "CIF: B-58378431": "VAT ESB58378431",
    "Registergericht: Amtsgericht Köln<br>Registernummer: HRB 48211": "HRB 48211 (Köln)",
    "SIRET : 732 829 320 00074": "SIRET 73282932000074",
    "RCS Paris B 552 008 443": "SIREN 552008443",
    "KvK-nummer: 34186284": "KvK 34186284",
    "CHE-100.155.212 MWST": "UID CHE100155212",
    "CNPJ 16.727.230/0001-97": "CNPJ 16727230000197",
    "GSTIN: 27AAPFU0939F1ZV": "GSTIN 27AAPFU0939F1ZV",
    "ИНН 7707083893": "INN 7707083893",
    "IČO: 25123891": "IČO 25123891",
    "Y-tunnus 2077474-0": "Y-tunnus 20774740",
    "US DOT# 2841193": "USDOT 2841193",
    "<b>MC</b> #948201": "MC 948201",
    "Steuernummer: 181/815/08155": "StNr 18181508155",
    "552 008 443 RCS Paris": "SIREN 552008443",
    "EIN 91-1144442": "EIN 911144442",
}


@pytest.mark.parametrize(("written", "stored"), NUMBERS.items())
def test_a_number_is_read_and_can_be_typed_back(written, stored):
    assert own_page(footer=f"<p>{written}</p>").register_numbers == (stored,)
    assert read_value("register_numbers", stored) == [stored]


def test_only_numbers_whose_check_holds_are_read():
    draw = random.Random(1)
    for number in (str(draw.randrange(10**10, 10**11)) for _ in range(1_000)):
        assert bool(read_value("register_numbers", f"ABN {number}")) == abn.is_valid(number)


@pytest.mark.parametrize(
    "html",
    [
        "<p>ABN 51 824 753 557</p>",
        "<p>Company No. 12345678</p>",
        "<p>NIF 12345678Z</p>",
        "<p>Ask about HRA 2025 benefits</p>",
        "<p>We service the model MC 250400</p>",
        "<p>Prices include VAT. Call 0113 496 0001</p>",
        "<p>Website by Pixel Ltd, company number 04366849</p>",
        "<h2>Hébergeur</h2><p>Nuage SAS</p><p>2 rue Haute</p><p>SIREN 552 008 443</p>",
    ],
)
def test_a_false_number_or_another_firms_is_left(html):
    assert own_page(html).register_numbers == ()


@pytest.mark.parametrize(
    ("html", "held"),
    [
        ("We are certified to ISO 9001:2015 and ISO 14001.", ["ISO 9001", "ISO 14001"]),
        (
            "Zertifiziert nach DIN EN ISO 9001, 14001 und 45001",
            ["ISO 9001", "ISO 14001", "ISO 45001"],
        ),
        ("As a Gas Safe registered firm, we help you keep your home warm.", ["Gas Safe"]),
        ("Kestrel Haulage is HACCP certified, so your products are safe.", ["HACCP"]),
        ('<img src="b.png" alt="Cyber Essentials Plus logo">', ["Cyber Essentials Plus"]),
        ("We are A & B Corporation.", []),
        ("We are a certified B Corporation.", ["B Corp"]),
        ("Wir sind ein Meisterbetrieb mit langer Tradition.", ["Meisterbetrieb"]),
        ("Lic. #C-774210", ["Licence C-774210"]),
        ("We are ZQMA certified.", ["ZQMA"]),
        ("We are working towards ISO 9001 certification.", []),
        ("We are a family-run, ISO 9001 accredited business serving clients.", ["ISO 9001"]),
        ("Acme Steel is ISO 9001 certified.", []),
        ("Our pumps come from ISO 9001 certified plants.", []),
        ("We are experts in ISO 9001 certification.", []),
        ("We guide organisations through ISO 14001 certification", []),
        ("Samples are sent to a NATA accredited laboratory.", []),
        ("We are not ISO 9001 certified.", []),
        ("Our ISO 9001 certification was withdrawn in 2020.", []),
        ("Our ISO 9001 certification, which expired in 2020, will be renewed.", []),
        ("Our ISO 45001 certification audit is scheduled for June.", []),
        ("We are ISO 9001 certified, with nearly 30 years in suspended ceilings.", ["ISO 9001"]),
        ("We are almost ISO 9001 certified.", []),
        ("Our parent company is ISO 9001 certified.", []),
        ("We ship ISO 9001 certified steel.", []),
        ("All our suppliers are ISO 9001 certified.", []),
        ("We help firms achieve ISO 27001 certification.", []),
        ("We offer ISO 9001 certification.", []),
        ("We use FSC certified board.", []),
        ("Our site is hosted in an ISO 27001 certified data centre.", []),
        ("Is my plumber Gas Safe registered?", []),
        ("ISO 9001</p><p>ISO 14001 internal auditor training", []),
        ('<a href="/iso-9001">ISO 9001 Certification</a>', []),
        ('</p><h2>Our suppliers</h2><p><img src="b.png" alt="ISO 9001">', []),
        ("Tolerances to ISO 2768. We follow HACCP principles.", []),
        ("Software licence no. 448811", []),
    ],
)
def test_only_what_the_firm_claims_for_itself_is_a_certification(html, held):
    assert list(own_page(f"<p>{html}</p>").certifications) == held


def test_only_the_firms_own_profiles_are_read():
    links = [
        "https://m.facebook.com/KestrelHaulage/?ref=page",
        "https://www.linkedin.com/company/4471902/",
        "https://twitter.com/kestrel_uk",
        "https://www.facebook.com/sharer/sharer.php?u=kestrel",
        "https://twitter.com/intent/tweet?text=kestrel",
        "https://www.instagram.com/",
        "https://www.instagram.com/bluethemes",
        "https://www.instagram.com/p/kestrel1/",
        "https://www.youtube.com/watch?v=kestrel",
        "https://www.linkedin.com/in/a-driver",
    ]
    record = own_page(footer="".join(f'<a href="{link}"><i></i></a>' for link in links))
    assert record.social_profiles == (
        "https://www.facebook.com/kestrelhaulage",
        "https://www.linkedin.com/company/4471902",
        "https://x.com/kestrel_uk",
    )


@pytest.mark.parametrize(
    ("html", "hours"),
    [
        ("Mon - Fri: 8am - 5.30pm<br>Sat 9-1<br>Sun closed", "Mo-Fr 08:00-17:30; Sa 09:00-13:00"),
        ("Mon-Fri 9am - noon, Sat 5pm-midnight", "Mo-Fr 09:00-12:00; Sa 17:00-24:00"),
        ("Mon-Fri 6-10pm, Sat 5pm-11", "Mo-Fr 18:00-22:00; Sa 17:00-23:00"),
        ("Mon-Sat 9-5, Wed 9-1", "Mo,Tu,Th-Sa 09:00-17:00; We 09:00-13:00"),
        ("Mon-Fri 9-5. Closed Sat. Sun 10-2", "Mo-Fr 09:00-17:00; Su 10:00-14:00"),
        *(
            (f"Mon-Sat {rest}", "Mo,Tu,Th-Sa 09:00-17:00")
            for rest in ("9-5, Wed closed", "9-5<br>Closed Wed", "9-5 except Wed", "except Wed 9-5")
        ),
        ("Office hours: 8:30 - 5:00 M-F", "Mo-Fr 08:30-17:00"),
        ("Mo.-Do. 8-12 Uhr und 13-17 Uhr", "Mo-Th 08:00-12:00,13:00-17:00"),
        ("Du lundi au samedi de 9h à 18h30", "Mo-Sa 09:00-18:30"),
        ("Segunda a sexta das 8h às 18h", "Mo-Fr 08:00-18:00"),
        ("Пн-Пт 9:00-18:00", "Mo-Fr 09:00-18:00"),
        ("Open 24/7", "24/7"),
        ("Mon-Fri 9:00-17:00<br>Mon-Fri 10:00-16:00", "Mo-Fr 09:00-17:00"),
        ("Monday 12 May, 10:00-12:00", None),
        ("Deliveries Mon-Fri 6:00-9:00", None),
    ],
)
def test_opening_hours(html, hours):
    assert own_page(f"<p>{html}</p>").opening_hours == hours


def test_declared_hours_on_a_twelve_hour_clock():
    rule = {"dayOfWeek": ["Monday", "Tuesday"], "opens": "9:00 AM", "closes": "5:00 PM"}
    assert declared_hours([rule]) == "Mo,Tu 09:00-17:00"


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("Founded in Leeds in 1987, the firm now runs forty lorries from three depots.", 1987),
        ("Est. 1921", 1921),
        ("Das Unternehmen wurde 1963 in Ulm gegründet.", 1963),
        ("Keeping food cold since 2004", 2004),
        ("She has been with us since 2004.", None),
        ("ISO 9001 certified since 2011", None),
        ("Established in 2999", None),
    ],
)
def test_the_year_founded(text, year):
    assert own_page(f"<p>{text}</p>").founded == year


def test_the_text_overrules_a_themes_language():
    german = (
        "Wir sind der Partner für die Region und das ist nicht von uns auf eine Ware mit den Kunden"
    )
    assert own_page(f"<p>{german}</p>").language == "de"
    assert own_page(lang="ru").language == own_page(lang="en-GB").language == "en"


def test_structured_data_is_read_but_a_firm_cannot_rate_itself():
    item = {
        "@type": "LocalBusiness",
        "name": "Kestrel Haulage Ltd",
        "vatID": "GB980780684",
        "foundingDate": "1987-03-01",
        "sameAs": ["https://www.instagram.com/coldlorries/"],
        "aggregateRating": {"ratingValue": 5, "reviewCount": 9},
        "openingHoursSpecification": {"dayOfWeek": ["Monday"], "opens": "08:00", "closes": "12:00"},
    }
    record = own_page(head=f'<script type="application/ld+json">{json.dumps(item)}</script>')
    assert [getattr(record, field) for field in QUALIFYING] == [
        ("VAT GB980780684",),
        (),
        ("https://www.instagram.com/coldlorries",),
        *("Mo 08:00-12:00", 1987, None, None, "en"),
    ]


def listing(*bodies):
    cards = "".join(
        f"""<div class="card"><h3><a href="/firm/{n}">{name(n)}</a></h3><p>Refrigerated freight.</p>
        <p>{n + 1} Dock Street, Portland, ME 04101</p><p>(207) 555-01{n:02}</p>{body}
        <a href="https://x.com/listings4u"></a></div>"""
        for n, body in enumerate(bodies)
    )
    return f"""<html lang="en"><title>Freight companies</title><main><h1>Freight companies</h1>
    {cards}</main><footer>© Guide Pty Ltd ABN 51 824 753 556</footer></html>"""


def test_each_card_has_its_own_and_none_the_directorys():
    html = listing(
        "<p>4.5 (1,023 reviews)</p><p>USDOT 2841193</p>",
        '<p>8.6/10</p><p>ISO 9001 certified</p><a href="https://facebook.com/coldone">f</a>',
        "<p>4 stars</p><p>Member since 2015</p>",
        "<p>0.0 (0 reviews)</p><p>Founded: 1999</p>",
    )
    found = [
        {x: value for x in QUALIFYING[:-1] if (value := getattr(record, x))}
        for record in extract_page(html, "https://guide.example/freight").records
    ]
    assert found == [
        {"register_numbers": ("USDOT 2841193",), "rating": 4.5, "review_count": 1023},
        {
            "certifications": ("ISO 9001",),
            "social_profiles": ("https://www.facebook.com/coldone",),
            "rating": 4.3,
        },
        {},
        {"founded": 1999},
    ]


def test_a_profile_does_not_take_the_number_in_an_unmarked_footer():
    html = """<title>Kestrel Haulage Ltd | Freight Guide</title><a href="/firms">Back to list</a>
    <h1>Kestrel Haulage Ltd</h1><p>Address: 4 Dock Road, Leeds LS10 1AB</p>
    <p>Phone: 0113 496 0000</p><p>Website: <a href="https://kestrel.example">kestrel.example</a></p>
    <p>Category: Hauliers</p><p>VAT: GB980780684</p><p>Rated 4.2 out of 5</p>
    <div>© Freight Guide business directory</div><div>Company number 04366849</div>"""
    [record] = extract_page(html, "https://freightguide.example/listing/kestrel-haulage").records
    assert (record.kind, record.register_numbers) == ("profile", ("VAT GB980780684",))
    assert record.rating == 4.2


def read(text, ending):
    return extract_page(text.encode(), f"file:///list.{ending}").records


def test_a_tables_columns_are_read_where_their_cells_agree():
    first, second = read(
        "Name,Phone,ABN,Certifications,Year founded,Rating,Facebook,Hours\n"
        'Kestrel Haulage,+61 2 5550 1234,51 824 753 556,"ISO 9001:2015, Own Scheme",1987,8,kestrel,'
        "Mon-Fri 9am-5pm\nOsprey Cranes,+61 2 5550 1235,51 824 753 557,,,3,,\n",
        "csv",
    )
    assert [getattr(first, field) for field in QUALIFYING] == [
        ("ABN 51824753556",),
        ("ISO 9001", "Own Scheme"),
        ("https://www.facebook.com/kestrel",),
        *("Mo-Fr 09:00-17:00", 1987, None, None, None),
    ]
    assert (second.register_numbers, second.rating) == ((), None)
    assert second.extra == {"ABN": "51 824 753 557", "Rating": "3"}


def test_cards_and_open_places_are_read():
    [card] = read(
        "BEGIN:VCARD\nORG:Kestrel Haulage\nNOTE:KvK 34186284\nLANG:nl-NL\n"
        "X-SOCIALPROFILE:https://twitter.com/kestrel\nEND:VCARD\n",
        "vcf",
    )
    assert (card.register_numbers, card.language) == (("KvK 34186284",), "nl")
    tags = {"name": "Kestrel", "craft": "plumber", "opening_hours": "Mo-Fr 08:00-17:00; PH off"}
    tags |= {"ref:vatin": "DE136695976", "contact:twitter": "kestrel", "start_date": "1987-05"}
    element = {"type": "node", "id": 1, "lat": 1, "lon": 2, "tags": tags}
    [osm] = read(
        json.dumps({"version": 0.6, "generator": "Overpass API", "elements": [element]}), "json"
    )
    assert (osm.register_numbers, osm.founded) == (("VAT DE136695976",), 1987)
    assert osm.opening_hours == tags["opening_hours"]
    rows = [
        {"names": {"primary": "Kestrel"}, "socials": ["https://twitter.com/kestrel"]},
        {"fsq_place_id": "1", "name": "Kestrel", "twitter": "kestrel"},
    ]
    features = ({"type": "Feature", "geometry": None, "properties": row} for row in rows)
    places = [
        read(json.dumps({"type": "FeatureCollection", "features": [x]}), "geojson")[0]
        for x in features
    ]
    assert {each.social_profiles for each in (card, osm, *places)} == {("https://x.com/kestrel",)}


def test_rules_read_built_in_and_custom_fields(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        '[[site]]\nurl = "*"\nrecord = ".card"\nname = "h3"\nfounded = "u"\n'
        '[site.custom]\n"Fleet size" = "b"\n'
    )
    html = listing("<u>1987</u><b>40 lorries</b>", "")
    first, second = extract_page(html, "https://guide.example/", rules=rules).records
    assert (first.founded, first.custom, second.custom) == (1987, {"Fleet size": "40 lorries"}, {})


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('fleet = "b"', r"under \[site.custom\]"),
        ('custom = "b"', "must be a"),
        ('custom.Phones = "b"', "built-in field"),
        ('custom."=1+1" = "b"', "cannot name a field"),
        ('custom.fleet = "b["', "not a CSS selector"),
        ('name = "h3"\ncustom.fleet = "b"', "add record"),
    ],
)
def test_a_bad_custom_field_is_refused(tmp_path, lines, said):
    (rules := tmp_path / "rules.toml").write_text(f'[[site]]\nurl = "*"\n{lines}\n')
    with pytest.raises(FileError, match=said):
        extract_page("<p>", "https://guide.example/", rules=rules)


def test_any_text_is_read_without_an_error():
    draw = random.Random(2)
    parts = [
        "Mon",
        "-",
        "Fri",
        "9",
        ":",
        "00",
        "pm",
        "ISO",
        "9001",
        "VAT",
        "DE",
        "★",
        "4.5",
        "(",
        ")",
        "/",
        "reviews",
        "since",
        "1987",
        "İ",
        "²",
        "٣",
        "Lic",
        "#",
        "<br>",
        ".",
        "|",
    ]
    for _ in range(300):
        text = draw.choice(["", " "]).join(draw.choices(parts, k=12))
        for field in QUALIFYING:
            assert all(value is not None for value in read_value(field, text))
    lines = (" ".join(draw.choices(parts, k=6)) for _ in range(300))
    assert own_page("".join(f"<p>{line}</p>" for line in lines)).name == "Kestrel Haulage Ltd"


def test_a_number_on_every_profile_is_the_directorys_also_after_a_refresh(work, serve):
    def profile(n, more=""):
        return f"""<title>{name(n)} | Guide</title><a href="/">Back to list</a><h1>{name(n)}</h1>
        <p>Address: {n + 1} Dock Street, Portland, ME 04101</p><p>Phone: (207) 555-01{n:02}</p>
        <p>Category: Refrigerated freight</p>{more}<p>ABN 51 824 753 556</p>"""

    site = serve({"/": listing("", "", "", ""), **{f"/firm/{n}": profile(n) for n in range(4)}})
    work.crawl(site)
    assert [record["register_numbers"] for record in work.records()] == [[]] * 4
    site.pages["/firm/1"] = profile(1, "<p>USDOT 2841193</p>")
    work.crawl(site, refresh=True)
    assert work.record(name(1))["register_numbers"] == ["USDOT 2841193"]


@pytest.mark.parametrize("firm", ["Tern Web Design Ltd", "Tern Hosting Ltd"])
@pytest.mark.parametrize(
    ("credit", "numbers"), [("", ("Company 04366849",)), ("Hosting by Pixel Ltd,", ())]
)
def test_a_web_agency_has_its_own_numbers(firm, credit, numbers):
    html = f"""<title>{firm}</title><h1>{firm}</h1><p>We build sites for firms all over Yorkshire.
    <p>Call 0113 496 0000</p><footer>© 2024 {firm}. {credit} Company No. 04366849</footer>"""
    [record] = extract_page(html, "https://tern.example/").records
    assert record.register_numbers == numbers


@pytest.mark.parametrize(
    ("shown", "website"),
    [
        ("<u>baxter.co.uk</u>", "http://baxter.co.uk/"),
        ("<u>Web: baxter.co.uk/shop</u>", "http://baxter.co.uk/shop"),
        ("<u>None yet</u>", None),
        ("<u href='out.php?id=1'>Visit</u>", "https://guide.example/out.php?id=1"),
    ],
)
def test_a_rule_reads_a_website_that_is_written_out(tmp_path, shown, website):
    (rules := tmp_path / "rules.toml").write_text(
        '[[site]]\nurl = "*"\nrecord = ".card"\nname = "h3"\nwebsite = "u"\n'
    )
    records = extract_page(listing(shown, ""), "https://guide.example/", rules=rules).records
    assert records[0].website == website
