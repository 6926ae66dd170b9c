import pytest

from whodoes.urls import resolve, site_of


@pytest.mark.parametrize("href", ["http://[website", "mailto:a@example.com", "javascript:go()"])
def test_what_is_no_web_address_resolves_to_nothing(href):
    assert resolve("https://example.com/", href) is None


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.example.com.au/a", "example.com.au"),
        ("https://shop.example.com:8443/", "example.com"),
        ("http://127.0.0.1:8000/", "127.0.0.1:8000"),
        ("http://localhost:8000/", "localhost:8000"),
    ],
)
def test_a_site_is_a_registrable_domain_or_an_address_with_its_port(url, site):
    assert site_of(url) == site
