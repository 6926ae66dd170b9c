"""Coordinates from the map markers in a page's scripts."""

import pytest

from tests.support.firms import FIRMS
from whodoes import extract_page

CARDS = "".join(
    f"<li><h3>{f.name}</h3><p>{f.street}, {f.town}</p><p>{f.phone}</p></li>" for f in FIRMS
)


@pytest.mark.parametrize(
    ("marker", "between"),
    [
        ("L.marker([{y}, {x}]).addTo(map).bindPopup('<b>{name}</b>')", ";"),
        ("new google.maps.Marker({{title: '{name}', position: {{lng: {x}, lat: {y}}}}})", "\n"),
        ("new mapboxgl.Marker().setLngLat([{x}, {y}]).setPopup(popup('{name}'))", ";"),
        ("['{name}', {y}, {x}]", ","),
        ("[{y}, {x}, '{name}']", ","),
    ],
)
def test_a_card_gets_the_position_of_its_own_marker(marker, between):
    shown = (marker.format(name=f.name, y=f"{f.latitude:.4f}", x=f.longitude) for f in FIRMS[1:])
    script = f"map.setView([40.123, -83.123], 9); var markers = [{between.join(shown)}]"
    page = f"<h1>Members</h1><ul>{CARDS}</ul><script>{script}</script>"
    records = extract_page(page, "https://guild.example/members").records
    assert [(r.latitude, r.longitude) for r in records] == [
        (None, None),
        *(f[-2:] for f in FIRMS[1:]),
    ]


@pytest.mark.parametrize(
    "mark",
    [
        "<script>map.setView([40.123, -83.123]); L.marker([39.5001, -84.125]).addTo(map)</script>",
        '<meta name="geo.position" content="39.5001;-84.125">',
    ],
)
def test_a_contact_page_gives_its_companys_position(mark):
    page = (
        f"<title>Contact us | Granite Haulage</title>{mark}<h1>Contact us</h1>"
        "<p>Granite Haulage Ltd<br>7 Main Street, Dayton, OH 45402<br>Phone: (937) 555-0100"
        "<br>info@granitehaulage.example"
        "</p><footer>© Granite Haulage Ltd</footer>"
    )
    [record] = extract_page(page, "https://granitehaulage.example/contact").records
    assert (record.latitude, record.longitude) == (39.5001, -84.125)
