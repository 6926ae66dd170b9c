"""Tiny directories whose records are in JSON-LD, so that they are read exactly as written."""

import json


def directory(services_by_page):
    """Return a chain of listings. The businesses are called Firm 1, Firm 2 and so on."""
    pages, count = {}, 0
    for number, services in enumerate(services_by_page, start=1):
        firms = [_firm(f"Firm {n}", text, n) for n, text in enumerate(services, start=count + 1)]
        count += len(services)
        onward = f'<a rel="next" href="/{number + 1}">Next</a>' * (number < len(services_by_page))
        pages["/" if number == 1 else f"/{number}"] = _page(firms, f"Page {number} {onward}")
    return pages


def profile(name, service, footer):
    return _page(
        [_firm(name, service, 1)], f"<h1>{name}</h1><p>{service}</p><footer>{footer}</footer>"
    )


def _firm(name, service, number):
    return {
        "@context": "https://schema.org",
        "@type": "LocalBusiness",
        "name": name,
        "description": service,
        "telephone": f"+61 2 5550 {number:04}",
    }


def _page(firms, body):
    return f'<script type="application/ld+json">{json.dumps(firms)}</script><body>{body}</body>'
