"""Rebuild the list of place names that extraction knows.

The names are those of the world's dialling areas and countries, from the data of libphonenumber
(Apache-2.0) in the phonenumbers package. That data is too slow to load for each run.
"""

import re
from importlib.resources import files
from pathlib import Path

from phonenumbers.geodata import GEOCODE_DATA
from phonenumbers.geodata.locale import LOCALE_DATA

from benchmarks.common import parser
from whodoes.extract.lexicon import TEXT
from whodoes.extract.values.gazetteer import key

LANGUAGES = "aa en de fr es it pt nl sv da no fi pl cs hu ro tr el ru uk ar he id vi th zh ja ko"
HEADER = (
    "# Place names from libphonenumber (Apache-2.0). See benchmarks.extraction.build_place_names.\n"
)


def main() -> None:
    areas = {name for names in GEOCODE_DATA.values() for name in names.values()}
    towns = {part for name in areas for part in re.split(r"[,/()]| - ", name)}
    countries = {
        names.get(code, "") for names in LOCALE_DATA.values() for code in LANGUAGES.split()
    }
    keys = {
        key(name)
        for name in towns | countries
        if not re.search(r"[\d*]", name) and not (TEXT.exactly(name) - {"month", "street"})
    }
    known = sorted(name for name in keys if len(name) > (3 if name.isascii() else 1))
    target = Path(str(files("whodoes.extract")), "words", "place_names.txt")
    target.write_text(HEADER + "\n".join(known) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
