"""Invented vendors' sites under any host name, for the tests of visits and enriched lists."""

from tests.support.directory import COLD


def phone(number):
    return f"+6125550{number:02}{number:02}"


def page(name, body, links=(), footer=""):
    menu = "".join(f'<a href="{href}">{text}</a> ' for href, text in links)
    return (
        f'<html lang="en-AU"><title>{name}</title><header><nav>{menu}</nav></header>'
        f"<main>{body}</main><footer>© 2026 {name}. {footer}</footer>"
    )


def vendor_site(root, name, number, offer=COLD, contact="contact"):
    """A firm's pages by URL. Only its contact page has its phone, and 30 pages say nothing."""
    news = [(f"{root}news/{n}", f"Story {n}") for n in range(30)]
    menu = [(root, "Home"), *news[:15], (f"{root}privacy", "Privacy")]
    menu += [(f"{root}about", "About us"), (f"{root}{contact}", "Contact us")]
    menu += [(f"{root}services", "Our services"), *news[15:]]
    details = (
        f"<h1>Contact us</h1><p>{name}<br>{number + 1} Wharf Street, Fable Bay NSW 2992<br>"
        f'Phone <a href="tel:{phone(number)}">(02) 5550 {number:02}{number:02}</a></p>'
    )
    bodies = {
        "": f"<h1>{name}</h1><p>Welcome. We offer {offer} Our family has run it since 1980.</p>",
        "about": "<h1>About us</h1><p>We are a family firm, and we are proud of our work.</p>",
        "services": f"<h1>Our services</h1><p>We provide {offer}</p>",
        contact: details,
        "privacy": "<h1>Privacy</h1><p>We keep no data.</p>",
        **{f"news/{n}": f"<h1>Story {n}</h1><p>It rained on day {n}.</p>" for n in range(30)},
    }
    return {root + path: page(name, body, menu) for path, body in bodies.items()}


def for_sale(host):
    return f"<title>{host}</title><h1>{host}</h1><p>This domain is for sale. Call 1-303-555-0100."
