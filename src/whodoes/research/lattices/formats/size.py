"""How large a context may be. Each reader asks before it builds one."""

from pathlib import Path

from whodoes.errors import FileError

MAX_SIDE = 20_000
MAX_CELLS = 10_000_000


def check_size(objects: int, attributes: int, path: Path) -> None:
    if max(objects, attributes) > MAX_SIDE or objects * attributes > MAX_CELLS:
        raise FileError(
            f"{path} has {objects:,} objects and {attributes:,} attributes. The limits are "
            f"{MAX_SIDE:,} of each and {MAX_CELLS:,} cells: leave some out."
        )
