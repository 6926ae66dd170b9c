import json

from tests.support.directory import name


def test_json_is_one_record_a_line_and_the_expansion_goes_to_standard_error(site, cli):
    done = cli("search", "mvoers", "--json", "--place", "mockingvale", "--concept", "transport")
    [found] = map(json.loads, done.stdout.splitlines())
    assert (found["name"], found["concepts"][0]["id"]) == (name(2), "moving")
    assert 'Read "mvoers" as "movers"' in done.stderr
    assert "furniture removals" in done.stderr


def test_a_repeated_place_means_any_of_them(site, cli):
    def found(*places):
        done = cli("search", "--json", *(f"--place={place}" for place in places))
        return {json.loads(line)["id"] for line in done.stdout.splitlines()}

    one, other = found("mockingvale"), found("fable nsw")
    assert one - other
    assert other - one
    assert found("mockingvale", "atlantis", "fable nsw") == one | other


def test_counts_providers_and_pages(site, cli):
    assert "1  Vehicle towing [towing]" in cli("search", "--counts").stdout
    assert name(4) in cli("search", "towing", "--by", "provider").stdout
    found = json.loads(cli("search", "quokkamatic", "--pages", "--json").stdout)
    assert found["url"] == site.url
    assert "Quokkamatic tilt tray" in found["snippet"]


def test_wrong_use(cli):
    assert "give a query" in cli("search", exit_code=2).stderr
    assert "--pages" in cli("search", "x", "--pages", "--counts", exit_code=2).stderr
