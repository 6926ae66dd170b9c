import os
import re
from pathlib import Path

import pytest

from whodoes.errors import OntologyError, WhodoesError
from whodoes.ontology import ReadingOptions, branch, load_ontology
from whodoes.pipeline.workers.job_store import JobStore
from whodoes.web.drafts import KEPT, Draft, keep_draft, read_draft, read_upload
from whodoes.web.uploads import Upload


@pytest.fixture
def store(tmp_path):
    with JobStore(tmp_path / "jobs.db") as store:
        yield store


def test_a_draft_comes_back_whole_until_it_is_old(store):
    transport = load_ontology("transport")
    cut = branch(transport, [transport.children(transport.roots[0].id)[0].id])
    token = keep_draft(store, Draft(cut, ["Mind this."]))
    draft = read_draft(store, token)
    assert (draft.ontology.fingerprint, draft.warnings) == (cut.fingerprint, ["Mind this."])
    small = read_upload(Upload("a.txt", b"Towing"), ReadingOptions())
    for _ in range(KEPT):
        keep_draft(store, small)
    assert read_draft(store, token) is None


def test_an_upload_has_the_address_of_a_real_file():
    with Upload("my list.csv", b"Name").as_file() as path:
        assert re.fullmatch(r"file:///.+/my%20list\.csv", path.resolve().as_uri())


def test_every_error_of_an_upload_is_listed_without_the_servers_folder():
    table = b"id,label,parent\n1,Road,\n2,Towing,7\n3,Removals,8\n"
    with pytest.raises(OntologyError) as raised:
        read_upload(Upload("trades.csv", table), ReadingOptions())
    assert [line.partition(",")[0] for line in str(raised.value).splitlines()] == ["trades.csv"] * 2


@pytest.mark.parametrize(
    ("address", "field", "name"),
    [
        *(("/api/ontology/drafts", "file", f"mine.{end}") for end in ("csv", "xlsx", "ttl", "owl")),
        ("/api/review/corrections", "file", "mine.csv"),
        ("/crawls/new", "seeds_file", "mine.csv"),
    ],
)
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut off", b'<a>,"b\n'])
def test_a_refusal_names_an_upload_without_its_folder(administrator, address, field, name, content):
    answer = administrator.post(address, files={field: (name, content)})
    assert answer.status_code == 400
    assert name in answer.text
    assert not re.search(rf"[/\\]{name}", answer.text)


@pytest.mark.parametrize(
    "name", ["../../x.csv", "/x.csv", "C:\\x.csv", "..", "", "NUL.txt", "a\0b", "é" * 999]
)
def test_an_uploads_name_stays_in_its_folder(name):
    with Upload(name, b"content").as_file() as shown:
        path = Path(os.fspath(shown))
        assert (f"{shown}", shown.read_bytes()) == (path.name, b"content")
        assert list(path.parent.iterdir()) == [path]
        assert path.parent.name.startswith("whodoes-")
        assert path.stem.upper() != "NUL"
    assert not path.parent.exists()


REFERRING = {
    "entity.rdf": """<!DOCTYPE r [<!ENTITY e SYSTEM "{target}">]>
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns:skos="http://www.w3.org/2004/02/skos/core#"><skos:Concept rdf:about="urn:a">
        <skos:prefLabel>A &e;</skos:prefLabel></skos:Concept></rdf:RDF>""",
    "entity.owl": """<!DOCTYPE Ontology [<!ENTITY e SYSTEM "{target}">]>
        <Ontology xmlns="http://www.w3.org/2002/07/owl#"><Import>{target}</Import>
        <Declaration><Class IRI="urn:a"/></Declaration><AnnotationAssertion>
        <AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>urn:a</IRI><Literal>&e;</Literal>
        </AnnotationAssertion></Ontology>""",
    "imports.ttl": """@prefix owl: <http://www.w3.org/2002/07/owl#> .
        <urn:o> a owl:Ontology; owl:imports <{target}> . <urn:a> a owl:Class .""",
    "context.jsonld": """{{"@context": "{target}", "@id": "urn:a",
        "@type": "http://www.w3.org/2002/07/owl#Class"}}""",
    "import.obo": "format-version: 1.2\nimport: {target}\n\n[Term]\nid: A:1\nname: A\n",
}


@pytest.mark.parametrize("name", REFERRING)
def test_an_upload_that_refers_elsewhere_reads_nothing_there(name, tmp_path, serve):
    secret, site = tmp_path / "secret.txt", serve({"/": "Swordfish"})
    secret.write_text("Swordfish")
    for target in (secret.as_uri(), site.url):
        content = REFERRING[name].format(target=target).encode()
        try:
            told = list(read_upload(Upload(name, content), ReadingOptions()).ontology)
        except WhodoesError as error:
            told = error
        assert "Swordfish" not in repr(told)
    assert site.hits == []
