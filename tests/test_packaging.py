"""What an installation gets, which an editable one cannot show."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

import whodoes

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
FILES = [
    path
    for path in (ROOT / "src/whodoes").rglob("*")
    if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
]


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if name.startswith("whodoes/")}
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in FILES}
    assert Path(wheel).name.startswith(f"whodoes-{whodoes.__version__}-")


def test_every_library_that_is_imported_is_declared():
    extras = [names for extra, names in PROJECT["optional-dependencies"].items() if extra != "dev"]
    declared = {
        plain(re.match(r"[\w-]+", line)[0])
        for lines in (PROJECT["dependencies"], *extras)
        for line in lines
    }
    imported = {name for path in FILES if path.suffix == ".py" for name in imports(path)}
    owners = packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"whodoes"}
    assert {name for name in libraries if declared.isdisjoint(map(plain, owners[name]))} == set()


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def plain(name):
    return name.lower().replace("_", "-")
