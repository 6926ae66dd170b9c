"""How long 100,000 concepts take to load in each format, and in how much memory.

Each file is loaded by a new process, whose CPU time includes starting Python.
"""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import xlsxwriter
from pyoxigraph import RdfFormat, parse, serialize

from benchmarks.common import parser
from whodoes.model import Concept
from whodoes.ontology import FORMATS, Ontology, load_ontology, serialize_ontology

SIZE = 100_000
LOAD = """
import sys, time
from pathlib import Path
from whodoes.ontology import load_ontology
ontology = load_ontology(sys.argv[1])
status = Path("/proc/self/status")
peak = int(status.read_text().split("VmHWM:")[1].split()[0]) // 1024 if status.exists() else 0
print(len(ontology), len(ontology.leaves), time.process_time(), peak)
"""


def taxonomy() -> Ontology:
    """Return a tree of prefix codes, each with a label, a synonym and a definition."""
    rng = random.Random(0)
    words = sorted({w for c in load_ontology("transport") for w in c.label.lower().split()})
    codes = [str(number) for number in range(11, 26)]
    for code in codes:
        codes += [f"{code}{digit}" for digit in range(1, 10)][: SIZE - len(codes)]

    def text(length: int) -> str:
        return " ".join(rng.sample(words, length)).capitalize()

    concepts = (
        Concept(
            code,
            text(4),
            (code[:-1],) if code[2:] else (),
            alt_labels=(text(3),),
            definition=f"{text(14)}.",
        )
        for code in sorted(codes)
    )
    return Ontology("large", concepts)


def obo(ontology: Ontology) -> str:
    return "".join(
        f'[Term]\nid: T:{c.id}\nname: {c.label}\ndef: "{c.definition}" []\n'
        f'synonym: "{c.alt_labels[0]}" EXACT []\n' + "".join(f"is_a: T:{p}\n" for p in c.parents)
        for c in ontology
    )


def write_files(ontology: Ontology, path: Path) -> Iterator[str]:
    """Write each format in turn to `path`, and yield its name."""
    for name in FORMATS:
        path.write_bytes(serialize_ontology(ontology, name))
        yield name
    for syntax in (RdfFormat.N_TRIPLES, RdfFormat.JSON_LD):
        serialize(parse(serialize_ontology(ontology, "skos"), RdfFormat.TURTLE), path, syntax)
        yield syntax.name
    path.write_text(obo(ontology), encoding="utf-8")
    yield "OBO"

    lines = {c.id: [a.label for a in (*ontology.ancestors(c.id)[::-1], c)] for c in ontology}
    path.write_text("".join(f"{i} - {' > '.join(line)}\n" for i, line in lines.items()), "utf-8")
    yield "paths"
    levels = [[f"Level {n}" for n in range(1, 6)], *lines.values()]
    path.write_text("".join("\t".join(row) + "\n" for row in levels), "utf-8")
    yield "TSV, levels"

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Code", "Title", "Synonyms", "Description"])
        for number, c in enumerate(ontology, 1):
            sheet.write_row(number, 0, [int(c.id), c.label, c.alt_labels[0], c.definition])
    yield "xlsx, codes"


def main() -> None:
    ontology = taxonomy()
    print("| format | file, MB | CPU, s | memory, MB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large")
        for name in write_files(ontology, path):
            printed = subprocess.check_output([sys.executable, "-c", LOAD, path], text=True)
            concepts, leaves, seconds, peak = printed.split()
            if (int(concepts), int(leaves)) != (SIZE, len(ontology.leaves)):
                sys.exit(f"{name} gave {concepts} concepts and {leaves} leaves")
            size = path.stat().st_size / 1e6
            print(f"| {name} | {size:.0f} | {float(seconds):.1f} | {peak} |", flush=True)


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
