"""Formal contexts: the example of Du, Wang & Chen (2012), and random ones."""

from hypothesis import strategies

from whodoes.research.lattices.lattice import Context


def context(**rows):
    """Make a context from `u1="web spider"`. The u is not part of the name."""
    split = [(name.removeprefix("u"), text.split()) for name, text in rows.items()]
    return Context.of(split, list(dict.fromkeys(term for _, terms in split for term in terms)))


PAPER = Context.of(
    [
        ("1", ["webpage", "information", "spider"]),
        ("2", ["Internet", "technology", "network", "webpage", "spider"]),
        ("3", ["Internet", "technology", "network", "webpage"]),
        ("4", ["technology", "network", "information", "spider"]),
        ("5", ["information"]),
    ],
    ["Internet", "technology", "network", "webpage", "information", "spider"],
)


@strategies.composite
def contexts(draw, least=0, attributes=tuple("abcdefg"), prefix="o"):
    names = draw(strategies.lists(strategies.sampled_from(attributes), min_size=least, unique=True))
    masks = strategies.integers(0, 2 ** len(names) - 1)
    rows = draw(strategies.lists(masks, min_size=least, max_size=6))
    return Context(tuple(f"{prefix}{n}" for n in range(len(rows))), tuple(names), tuple(rows))
