"""What the benchmarks share: their command lines, the folder of outside data, table rows."""

import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path


def parser(description: str) -> ArgumentParser:
    name = sys.modules["__main__"].__spec__.name
    return ArgumentParser(
        f"python -m {name}", description=description, formatter_class=RawDescriptionHelpFormatter
    )


def run_parts(description: str, *parts: Callable[[], None]) -> None:
    """Run the parts that the command line names, or all of them."""
    by_name, command = {part.__name__: part for part in parts}, parser(description)
    command.add_argument("parts", nargs="*", help=f"any of {', '.join(by_name)} (default: all)")
    wanted = command.parse_args().parts or list(by_name)
    if unknown := [name for name in wanted if name not in by_name]:
        command.error(f"no part is called {unknown[0]}; choose from {', '.join(by_name)}")
    for name in wanted:
        if heading := by_name[name].__doc__:
            print(f"\n{heading}\n")
        by_name[name]()


def data_folder(name: str) -> Path:
    root = os.environ.get("WHODOES_TEST_DATA")
    if not root or not Path(root, name).is_dir():
        sys.exit(f"Set WHODOES_TEST_DATA to the folder that holds {name}/.")
    return Path(root, name)


def print_row(*cells: object) -> None:
    texts = [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)
