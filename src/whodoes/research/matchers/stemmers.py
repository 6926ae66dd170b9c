"""The stemmers by name."""

from collections.abc import Callable

from whodoes.errors import unknown_name

STEMMER_NAMES = ("none", "snowball", "lovins")


def load_stemmer(name: str) -> Callable[[str], str]:
    """Return a function from a lower-case English word to its stem."""
    if name == "snowball":
        from Stemmer import Stemmer

        stem: Callable[[str], str] = Stemmer("english").stemWord
        return stem
    if name == "lovins":
        from whodoes.research.lovins import lovins_stem

        return lovins_stem
    if name == "none":
        return str
    raise unknown_name("stemmer", name, STEMMER_NAMES)
