import io
import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode
from rdflib import OWL, PROV, RDF, SDO, SKOS, Graph, Literal, Namespace, URIRef

from tests.support.directory import COLD, listing, name, page
from whodoes import export_catalog
from whodoes.errors import FileError, UsageError
from whodoes.export import EXPORTERS, format_of
from whodoes.export.rdf_terms import link
from whodoes.search import Filters

OURS = Namespace("urn:whodoes:terms#")
ODD = 'a\x0bb\u2028c\x1b[31m ]]> <x> & "\\ \uffff\r\n😀'

# rdflib's own parser of JSON-LD uses a class that rdflib has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:ConjunctiveGraph is deprecated")


def exported(work, format_name, **options):
    file = io.BytesIO()
    export_catalog(file, work.db, format=format_name, **options)
    return file.getvalue()


def lines(work, **options):
    return [json.loads(line) for line in exported(work, "jsonl", **options).splitlines()]


def test_json_lines_keep_odd_text_on_one_line(filled, plant):
    plant(1, introduction=ODD)
    assert len(exported(filled, "jsonl").decode().splitlines()) == 5
    assert lines(filled)[0]["introduction"] == ODD


def test_a_filter_chooses_records_or_whole_providers(filled):
    moving = Filters(concepts=["moving"])
    assert [record["id"] for record in lines(filled, filters=moving)] == [4]
    [provider] = lines(filled, filters=moving, by="provider")
    assert [source["id"] for source in provider["sources"]] == [1, 4]
    assert [provider["id"] for provider in lines(filled, by="provider")] == [1, 2, 3, 5]
    graph = Graph().parse(data=exported(filled, "turtle", filters=moving))
    assert len(list(graph.subjects(RDF.type, OURS.ServiceMetadata))) == 1


def test_rdflib_reads_the_same_graph_from_every_syntax(filled, plant, tmp_path):
    call = {"name": "track", "inputs": ["parcel"], "outputs": ["status"]}
    plant(2, descriptions=[ODD], website="https://a.example/my page|[1]%zz", operations=[call])
    plant(3, website="javascript:alert(1)")
    filled.sql(
        "INSERT INTO learned_descriptions VALUES (9, 'cold', 'reefer', 'x', 'learned', '[]')"
    )
    graphs = []
    for ending in ("ttl", "rdf", "jsonld"):
        assert export_catalog(tmp_path / f"out.{ending}", filled.db) == 5
        graphs.append(
            Graph().parse(
                data=(tmp_path / f"out.{ending}").read_bytes(),
                format={"rdf": "xml", "jsonld": "json-ld"}.get(ending, ending),
            )
        )
    assert set(graphs[0]) == set(graphs[1]) == set(graphs[2])

    graph = graphs[0]
    services = {
        int(graph.value(s, SDO.identifier)): s for s in graph.subjects(RDF.type, SDO.Service)
    }
    providers = {key: graph.value(s, OURS.isProvidedBy) for key, s in services.items()}
    assert providers[1] == providers[4] != providers[2]
    assert graph.value(providers[1], SDO.name) == Literal(name(0))
    assert graph.value(providers[2], SDO.url) == URIRef(
        "https://a.example/my%20page%7C%5B1%5D%25zz"
    )
    assert graph.value(providers[3], SDO.url) == Literal("javascript:alert(1)")
    assert graph.value(services[1], OURS.serviceDescription) == Literal(COLD)
    assert "]]> <x> &" in graph.value(services[2], OURS.serviceDescription)
    assert graph.value(services[1], PROV.wasDerivedFrom) == URIRef(filled.sites[0].url)
    assert graph.value(graph.value(services[2], OURS.operation), OURS.input) == Literal("parcel")
    assert isinstance(graph.value(graph.value(services[1], OURS.match), OURS.score).value, Decimal)
    concept = graph.value(services[1], OURS.linkedConcepts)
    assert graph.value(concept, SKOS.prefLabel) == Literal("Refrigerated trucking")
    assert (concept, OURS.learnedConceptDescription, Literal("reefer")) in graph
    linked = set(graph.subject_objects(OURS.linkedConcepts))
    assert linked == {pair[::-1] for pair in graph.subject_objects(OURS.linkedMetadata)}
    assert (OURS.linkedConcepts, OWL.inverseOf, OURS.linkedMetadata) in graph
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "export-formats.md").read_text(
        "utf-8"
    )
    assert len(graph.query(manual.partition("```sparql")[2].partition("```")[0])) == 4
    used = {term for term in (*graph.predicates(), *graph.objects(None, RDF.type)) if term in OURS}
    assert used <= set(graph.subjects(RDF.type))


@given(st.text(st.characters(codec="utf-8")))
def test_any_path_makes_an_iri(path):
    assert isinstance(link(f"https://a.example/{path}"), NamedNode)


def test_the_page_pool_has_text_and_parents_but_no_noindex_text(serve, work):
    hidden = page("Quokka", head='<meta name="robots" content="noindex">', title="Quokka")
    odd = page("a&#11;b \uffff ]]&gt; &lt;x&gt; &amp;")
    site = serve(
        {"/": listing([0, 1], ["/odd?a&b", "/hidden"]), "/odd?a&b": odd, "/hidden": hidden}
    )
    work.crawl(site)
    content = exported(work, "pages")
    pool = {p.findtext("url").removeprefix(site.origin): p for p in ElementTree.fromstring(content)}
    assert [pool[path].findtext("parent") for path in ("/", "/odd?a&b")] == [None, site.url]
    assert "]]> <x> &" in pool["/odd?a&b"].findtext("text")
    assert pool["/hidden"].get("noindex") == "true"
    assert b"Quokka" not in content
    assert len(ElementTree.fromstring(exported(work, "xml", filters=Filters(concepts="cold")))) == 1
    assert export_catalog(io.BytesIO(), work.db, format="pages", query="refrigerated") == 1


def test_an_empty_export_is_still_a_whole_file(filled, cli, tmp_path):
    done = cli("export", "-o", "out.jsonld", "--by", "provider", "--place", "nowhere")
    assert "Wrote 0 providers" in done.stderr
    assert json.loads((tmp_path / "out.jsonld").read_bytes())["@graph"]
    nothing = Filters(min_score=2)
    sizes = {name: len(exported(filled, name, filters=nothing)) for name in EXPORTERS.names()}
    assert [name for name, size in sizes.items() if not size] == ["jsonl"]


@pytest.mark.sqlite
def test_a_refused_export_changes_no_file(filled, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UsageError, match="Did you mean 'jsonl'"):
        export_catalog(tmp_path / "out.json", filled.db)
    with pytest.raises(UsageError, match="catalog itself"):
        export_catalog(filled.db, filled.db, format="csv")
    with pytest.raises(FileError):
        export_catalog(tmp_path / "missing" / "out.csv", filled.db)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("ending", ["xlsx", "ttl"])
def test_a_failed_export_leaves_the_old_file(filled, plant, tmp_path, ending):
    (path := tmp_path / f"out.{ending}").write_text("old")
    plant(5, no_such_field=1)
    with pytest.raises(TypeError):
        export_catalog(path, filled.db)
    assert {p.name: p.read_text() for p in tmp_path.glob("*out*")} == {path.name: "old"}


@pytest.mark.parametrize(
    ("named", "file", "chosen"),
    [
        (None, None, "jsonl"),
        ("JSON-LD", "a.csv", "jsonld"),
        ("ttl", None, "turtle"),
        (None, "A.XML", "pages"),
    ],
)
def test_the_format_is_chosen_by_name_or_else_by_ending(named, file, chosen):
    assert format_of(named, file and Path(file)) == chosen


PLUGIN = """
from whodoes.export import Exporter

def write(selection, file):
    file.writelines(f"{item.record.name}\\n".encode() for item in selection)
    return selection.size

NAMES = Exporter("Names", "txt", "text/plain", write)
"""


@pytest.mark.sqlite
def test_another_package_adds_a_format(filled, tmp_path):
    (info := tmp_path / "site" / "names-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: names\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[whodoes.exporters]\nname-list = names:NAMES\n")
    (tmp_path / "site" / "names.py").write_text(PLUGIN)
    path = os.pathsep.join([str(tmp_path / "site"), os.environ["PYTHONPATH"]])
    done = subprocess.run(
        [sys.executable, "-m", "whodoes", "export", "--by", "provider", "-o", "out.txt"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert "Wrote 4 providers" in done.stderr
    assert (tmp_path / "out.txt").read_text().splitlines() == [name(n) for n in range(4)]


def test_an_export_catches_up_and_tells_of_provisional_matches(filled, caplog):
    filled.sql("UPDATE records SET to_classify = true, to_merge = true, provider_id = NULL")
    assert len(lines(filled, by="provider")) == 4
    assert "provisional" in caplog.text
