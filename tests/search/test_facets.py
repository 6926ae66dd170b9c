from tests.support.directory import card, listing
from whodoes import Filters


def test_a_town_counts_all_that_its_filter_finds(serve, work, searcher_of):
    towns = ("York", "York", "New York", "Leeds")
    cards = [card(n, address=f"{n + 1} Wharf Street, {t} NSW 2992") for n, t in enumerate(towns)]
    work.crawl(serve({"/": listing(cards)}))
    work.plant(4, area_served="Leeds and York")
    work.sql("UPDATE records SET to_index = true")
    searcher = searcher_of()

    def counts(place):
        found = searcher.providers("", Filters(place=place), counts=True).counts.places
        return {count.value: (count.records, count.providers) for count in found}

    assert counts(None) == {"York": (4, 4), "New York": (1, 1), "Leeds": (1, 1)}
    assert counts("York") == {"York": (4, 4), "New York": (1, 1), "Leeds, York": (1, 1)}
    assert counts(["new york", "leeds"]) == {"new york": (1, 1), "leeds": (1, 1)}
    for place, (records, _) in counts("York").items():
        assert searcher.records("", Filters(place=place)).total == records
