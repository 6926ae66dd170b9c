"""Invented sites of each kind on loopback, and doubtful records that no fitted weight decides."""

from sqlalchemy import update

from tests.extract.example_sites import company_site, directory_site
from tests.support.directory import card, listing, name
from tests.support.named_hosts import through
from whodoes.catalog import Catalog
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import records

COMPANY, MAKER, DIRECTORY = company_site(3), company_site(5), directory_site(2)
OFFICES = [
    ("31 Foundry Road, Auburn, ME 04210", ["+12075550110"]),
    ("8 Union Street, Bangor, ME 04401", ["+12075550120"]),
    ("260 Central Avenue, Dover, NH 03820", ["+16035550130"]),
]
"""Those of `COMPANY`, the head office first."""
SURE, DOUBTFUL = [name(n) for n in range(4)], name(4)


def host(site):
    return site.origin.removeprefix("https://")


def crawl_sites(serve, work, *sites):
    """Return the server, and a function that refreshes the sites."""
    proxy = serve(
        {f"http://{host(s)}{path}": html for s in sites for path, html in s.pages.items()}
    )
    seeds = [f"http://{host(site)}/" for site in sites]
    work.crawl(*seeds, fetch=through(proxy))
    return proxy, lambda: work.crawl(*seeds, fetch=through(proxy), refresh=True)


def crawl_with_doubtful(serve, work, probability=0.3):
    """Crawl a listing of `SURE` and `DOUBTFUL`. Return the id of the latter."""
    cards = [card(n, f"Refrigerated freight from depot {n}.") for n in range(4)]
    odd = card(4, "Refrigerated freight by zeppelins.", address="9 Quay Road, Elmwick NSW 2993")
    work.crawl(serve({"/": listing([*cards, odd])}))
    record_id = work.record(DOUBTFUL)["id"]
    make_doubtful(work, record_id, probability)
    return record_id


def make_doubtful(work, record_id, probability=0.3):
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        it = records.c.id == record_id
        connection.execute(update(records).where(it).values(probability=probability))
        rebuild_records(connection, [record_id], None)


def branches(provider):
    return [(branch["address"], branch["phones"]) for branch in provider["branches"]]
