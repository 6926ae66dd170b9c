from selectolax.lexbor import LexborHTMLParser


def members(part):
    return {
        name.text(): about.text()
        for name, about in zip(part.css("dt"), part.css("dd"), strict=True)
    }


def test_the_reference_gives_types_defaults_choices_and_answers(viewer):
    page = LexborHTMLParser(viewer.get("/reference").text)
    parts = {part.css_first("code").text(): part for part in page.css(".operation")}
    search, crawl = (
        parts[name].css(".members") for name in ("GET /api/search", "POST /api/crawls")
    )
    asked, answer, body = members(search[0]), members(search[1]), members(crawl[0])
    assert asked["limit"].startswith("integer, optional, in the query.")
    assert asked["limit"].endswith("At least 0. At most 1,000. Default: 20.")
    assert asked["by"].endswith('One of: record, provider, page. Default: "record".')
    assert body["seeds"].startswith("list of string, required, in the JSON.")
    assert "One of: semantic, fast" in body["matcher"]
    assert answer["results"].startswith("list of RecordOut or list of ProviderOut")
    assert members(parts["RecordOut"])["phones"].startswith("list of string.")
    assert "One of: running, done" in members(crawl[1])["state"]
    assert members(parts["POST /api/ontology/drafts"])["file"].startswith("file, required")

    paths = viewer.get("/api/openapi.json").json()["paths"]
    for name in (f"{method.upper()} {path}" for path in paths for method in paths[path]):
        assert "Answers 20" in parts[name].text(), name
    assert {a.attributes["href"][1:] for a in page.css("a[href^='#type-']")} == {
        part.id for part in page.css("[id^='type-']")
    }
