"""Freezes a sample catalog of today's format. It needs PostgreSQL and WordNet."""

import argparse
import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from tests.released.reading import read_whole
from tests.released.sample import make_catalog
from tests.support.postgresql import Server, find_programs
from whodoes import copy_catalog
from whodoes.catalog.schema import FORMAT


def postgresql_dump(db: Path) -> str:
    with closing(Server()) as server:
        copy_catalog(db, url := server.new_database())
        command = [find_programs() / "pg_dump", "--inserts", "--no-owner", "--no-acl", url]
        dump = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return "".join(line for line in dump.splitlines(True) if not line.startswith(("--", "\\")))


def freeze(scratch: Path) -> Path:
    os.environ["LOGNAME"] = "buyer"  # the author of the rounds of learning that a job starts
    db, frozen = make_catalog(scratch), scratch / "frozen"
    frozen.mkdir()
    for name in ("sites.warc.gz", "rules.toml"):
        shutil.copy(scratch / name, frozen)
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("VACUUM INTO ?", [str(frozen / "catalog.db")])
    dump = postgresql_dump(db).encode()
    (frozen / "catalog.sql.gz").write_bytes(gzip.compress(dump))
    contents = json.dumps(read_whole(db), indent=1).encode() + b"\n"
    (frozen / "contents.json").write_bytes(contents)
    for data in (dump, contents, (frozen / "catalog.db").read_bytes()):
        if scratch.name.encode() in data or os.fsencode(Path.cwd()) in data:
            raise SystemExit("The catalog holds a path of this machine.")
    return frozen


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tests.released.freeze", description=__doc__)
    parser.add_argument("--replace", action="store_true", help="for a format not yet released")
    folder = Path(__file__).with_name(f"format-{FORMAT}")
    if not parser.parse_args().replace and folder.exists():
        parser.error(f"Format {FORMAT} is frozen. Unless it has been released, give --replace.")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(freeze(Path(scratch)), folder, dirs_exist_ok=True)
