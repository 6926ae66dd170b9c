"""Making the sample catalog: every job and every kind of decision, through the public API."""

import json
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

from tests.released.sites import (
    FIRM,
    FIRM_NAME,
    FIRST,
    GONE,
    GUILD,
    LIVE,
    RULES,
    SECOND,
    THIRD,
    live_site,
    write_archive,
)
from tests.support.catalogs import Workspace
from tests.support.chat_server import ChatServer, pick
from tests.support.directory import COLD, PLUMBING, TRADES, name
from tests.support.named_hosts import through
from tests.support.places import CENTRE, geojson, place
from tests.support.reviewed import Sheet
from tests.support.server import Site
from whodoes import (
    Concept,
    CrawlSettings,
    Example,
    Ontology,
    Record,
    TeamSettings,
    cluster_catalog,
    edit_catalog,
    enrich_list,
    find_nearby,
    import_corrections,
    import_pages,
    reclassify,
)
from whodoes.catalog import Catalog
from whodoes.pipeline.classifier import Classifier
from whodoes.pipeline.forgetting import find_removal, remove
from whodoes.pipeline.reviewer import reviewing
from whodoes.review.learned import list_learned
from whodoes.search import Searcher

PLUMBERS = Concept("plumbing", "Plumbers", descriptions=(PLUMBING,))
ONTOLOGY = Ontology("trades", TRADES, Ontology("other trades", [PLUMBERS]))

_MEMBERS = f"""\
Company,Description,Category,Address,Phone,Fax,Email,Website,Area served,Rating,Reviews,Account
{FIRM_NAME},{COLD},Carriers,"4 Kiln Road, Geelong VIC 3220",+61 3 5550 4001,+61 3 5550 4009,\
office@quokkaline.example,{FIRM},Victoria,4.5,12,A-17
Numbat Towing,Tow trucks all day.,Towing,"2 Quay St, Hobart TAS 7000",+61 3 5550 4100,,,,,,,B-2
"""
_SERVICE = {
    "openapi": "3.0.0",
    "info": {"title": "Reefer Tracking", "description": "Tracks refrigerated freight."},
    "paths": {"/loads": {"get": {"operationId": "listLoads", "summary": "List the loads"}}},
}


def make_catalog(folder: Path) -> Path:
    """Also write `sites.warc.gz`, from which its crawls can go on, and their `rules.toml`."""
    work = Workspace(folder)
    earlier = write_archive(folder / "earlier.warc.gz", later=False)
    later = write_archive(folder / "sites.warc.gz", later=True)
    _import_files(work)
    _crawl(work, earlier, later)
    _visit(work, later)
    _decide(work)
    _forget(work)
    _stop_reclassifying(work)
    cluster_catalog(work.db)
    with Catalog(work.db) as catalog:
        Searcher(catalog).records("freight")
        Searcher(catalog).pages("freight")
    return work.db


def _file(work, file_name, text):
    """Return a new file, and a path for the catalog to know it by, which is of no machine."""
    (work.folder / file_name).write_text(text, "utf-8")
    return work.folder / file_name, Path("/", file_name)


def _import_files(work):
    first = Ontology("carriers", [TRADES["transport"], TRADES["cold"]], ONTOLOGY.background)
    for file_name, text in (("members.csv", _MEMBERS), ("tracking.json", json.dumps(_SERVICE))):
        path, known_as = _file(work, file_name, text)
        import_pages(path, first, work.db, matcher="fast", stored_as=known_as)
    examples = [Example(Record("", descriptions=("Pianos shifted",)), ("moving",))]
    answers = ChatServer(lambda asked: pick("towing" if "Numbat" in asked.text else "cold"))
    with closing(answers):
        reclassify(work.db, ONTOLOGY, examples=examples, llm=answers.settings())


def _crawl(work, earlier, later):
    def crawl(*seeds, replay=later, **settings):
        work.crawl(*seeds, ontology=ONTOLOGY, replay=replay, sitemaps=False, **settings)

    rules, _ = _file(work, "rules.toml", RULES)
    crawl(FIRST, SECOND, GONE, FIRM, replay=earlier)
    crawl(GUILD, replay=earlier, rules=rules, max_pages_per_site=50)
    with closing(Site(live_site())) as proxy:
        crawl(LIVE, replay=(), fetch=through(proxy))
    crawl(THIRD, teams=TeamSettings(("refrigerated freight", "coal mining")), max_pages=4)
    crawl(THIRD, max_pages=2)
    crawl(FIRST, GUILD, refresh=True, rules=rules)


def _visit(work, archive):
    settings = CrawlSettings(delay=0, replay=archive)
    vendors, _ = _file(work, "vendors.csv", f"Company,Website\n{FIRM_NAME},{FIRM}\n")
    enrich_list(vendors, db=work.db, settings=settings)
    places, known_as = _file(work, "places.json", geojson([place("Wombat Vans", "travel>movers")]))
    find_nearby(near=CENTRE, db=work.db, source=places, stored_as=known_as, settings=settings)
    closed = place("Dingo Movers", "movers", 1, operating_status="permanently_closed")
    places, known_as = _file(work, "closed.json", geojson([closed]))
    import_pages(places, db=work.db, stored_as=known_as)


def _id(work, record_name):
    return work.sql("SELECT min(id) FROM records WHERE name = ?", record_name)[0][0]


def _decide(work):
    ids = {number: _id(work, name(number)) for number in (*range(15), *range(20, 25))}
    firm = _id(work, FIRM_NAME)
    with edit_catalog(work.db, author="buyer") as editor:  # the matcher learns this of a neighbour
        editor.add_services(ids[24], ["towing"])
    with reviewing(work.db, author="buyer") as review:
        editor = review.editor
        review.accept(ids[2])
        review.reject(ids[5], ["cold"])
        review.correct(ids[6], "phones", ["+61 2 5550 1234"])
        editor.note(ids[0], "Ask for a quote in May")
        editor.shortlist(ids[0], True)
        editor.split([ids[1]])
        editor.merge([ids[12], ids[13]])
        editor.keep_only(ids[14], ["towing"])
        editor.add_services(ids[11], ["towing"])
        editor.set_main(ids[10], "cold")
        editor.set_business(ids[20], False)
        editor.set_business(ids[23], False)
        editor.merge([ids[21], ids[23]])
        editor.set_business(ids[23], True)
        editor.correct(firm, "address", ["11 Mill Lane, Ballarat VIC 3350"], branch="Ballarat")
        editor.correct(firm, "founded", ["1986"])
        editor.note(firm, "Has a depot by the railway")
        editor.add_services(firm, ["moving"])
        editor.remove_services(firm, ["cold"])
        editor.keep_only(ids[7], [])
        editor.undo(editor.steps[-1])
        editor.shortlist(ids[3], True)
        editor.undo(editor.steps[-1])
        editor.undo(editor.steps[-1])
        review.decide_site(SECOND, "directory")
        with Catalog(work.db) as catalog, catalog.reading() as connection:
            phrase = list_learned(connection)[0]
        review.judge_learned([phrase.id], "approved")
    sheet = Sheet(work)
    sheet[ids[22]]["website"] = "https://plumber.example/"
    import_corrections(sheet.save(), work.db, author="colleague")


def _forget(work):
    with Catalog(work.db) as catalog:
        for what in (GONE, _id(work, name(30))):
            remove(catalog, find_removal(catalog, str(what)))


def _stop_reclassifying(work):
    def stop(progress):
        if progress.done:
            raise KeyboardInterrupt

    with patch.object(Classifier, "batch", 5), suppress(KeyboardInterrupt):
        reclassify(work.db, Ontology("plumbers", [PLUMBERS]), on_progress=stop)
