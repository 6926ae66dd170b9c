import pytest
from hypothesis import given
from hypothesis import strategies as st

from whodoes.errors import AmbiguousPlaceError, UsageError
from whodoes.geo import Circle, circle_around, km_between
from whodoes.model.position import Position

LATITUDES, LONGITUDES = st.floats(-90, 90), st.floats(-180, 180)


@pytest.mark.parametrize(
    ("typed", "latitude", "longitude"),
    [
        ("Leeds, GB", 53.8, -1.55),
        ("leeds uk", 53.8, -1.55),
        ("cairns", -16.9, 145.8),
        ("Charleston, SC, US", 32.8, -79.9),
        ("Charleston, West Virginia", 38.35, -81.6),
        ("Perth, Scotland", 56.4, -3.4),
        ("Newport, Wales", 51.6, -3.0),
        ("London, ON", 43.0, -81.2),
        ("München, Deutschland", 48.1, 11.6),
        ("Sao Paulo", -23.5, -46.6),
        ("Москва", 55.75, 37.6),
        ("札幌市", 43.1, 141.35),
        ("-33.9,151.2", -33.9, 151.2),
        ("33.9° S, 70.5° W", -33.9, -70.5),
    ],
)
def test_a_place_is_found_however_it_is_typed(typed, latitude, longitude):
    circle = circle_around(typed)
    assert km_between(circle, Position(latitude, longitude)) < 10
    assert circle_around(circle.place, circle.radius) == circle


@pytest.mark.parametrize("name", ["Springfield", "Charleston", "Newport, GB", "Neustadt, DE"])
def test_each_candidate_for_an_ambiguous_place_can_be_typed_back(name):
    with pytest.raises(AmbiguousPlaceError) as raised:
        circle_around(name)
    centres = [circle_around(candidate) for candidate in raised.value.candidates]
    assert len({(centre.latitude, centre.longitude) for centre in centres}) == len(centres) > 5
    assert all(candidate in str(raised.value) for candidate in raised.value.candidates)


@pytest.mark.parametrize(
    ("typed", "km"),
    [("50km", 50), ("30 Miles", 48.28), ("2,5 km", 2.5), ("1,000km", 1000), ("500m", 0.5)],
)
def test_distances(typed, km):
    assert circle_around("1,2", typed).km == pytest.approx(km, abs=0.01)


@pytest.mark.parametrize(
    ("place", "within", "message"),
    [
        ("Leds, GB", None, "Did you mean 'Leeds, England, GB'"),
        ("Leeds, FR", None, "Did you mean 'Leeds, England, GB'"),
        ("Texas", None, "is a region or a country"),
        ("", None, "No town is known"),
        ("%s \ud800", None, "No town is known"),
        ("x" * 201, None, "up to 200 characters"),
        ("95,3", None, "not on the globe"),
        ("1,2", "50", "with its unit"),
        ("1,2", "-5km", "with its unit"),
        ("1,2", "0km", "above 0, such as"),
        ("1,2", "30m", "Write 30mi or 0.03km"),
        ("1,2", "30000km", "at most 20,016 km"),
    ],
)
def test_what_is_refused(place, within, message):
    with pytest.raises(UsageError, match=message):
        circle_around(place, within)


@given(LATITUDES, LONGITUDES, LATITUDES, LONGITUDES)
def test_the_boxes_hold_the_whole_circle(latitude, longitude, north, east):
    km = km_between(Position(latitude, longitude), Position(north, east))
    boxes = Circle(latitude, longitude, km + 0.01).boxes
    assert any(b.west <= east <= b.east and b.south <= north <= b.north for b in boxes)
    assert all(-180 <= box.west <= box.east <= 180 for box in boxes)


def test_the_boxes_are_tight_and_split_at_the_date_line():
    assert Circle(60, 10, 111.195).boxes == (pytest.approx((8, 59, 12, 61), abs=0.01),)
    west, east = Circle(0, 179.5, 111.195).boxes
    assert (*west, *east) == pytest.approx((178.5, -1, 180, 1, -180, -1, -179.5, 1), abs=0.01)
