"""The commands, in the order of the help. Each is imported only when it is asked for."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any

from typer import Typer
from typer.main import get_group

from whodoes.cli.help import HelpGroup, use_plain_help
from whodoes.cli.options import RESEARCH

_SECTIONS = {
    "The main job": {
        "demo": "demo:demo",
        "find": "find:find",
        "crawl": "crawl:crawl",
        "enrich": "enrich:enrich",
        "search": "search:search",
        "export": "export:export",
        "serve": "serve:serve",
        "mcp": "mcp:mcp",
    },
    "Manage a catalog": {
        "status": "maintenance:status",
        "changes": "changes:changes",
        "import": "offline:import_",
        "copy": "maintenance:copy",
        "forget": "maintenance:forget",
        "provider": "providers:app",
        "user": "user:app",
    },
    "Review and correct": {
        "explain": "review:explain",
        "correct": "export:correct",
        "history": "history:history",
        "undo": "history:undo",
        "reclassify": "offline:reclassify",
        "review": "review:app",
        "learned": "learned:app",
    },
    "Find similar services": {"similar": "similar:similar", "cluster": "similar:cluster"},
    "One step at a time": {
        "extract": "extract:extract",
        "classify": "classify:classify",
        "ontology": "ontology:app",
    },
    RESEARCH: {
        "evaluate": "research.evaluate:evaluate",
        "teams": "research.teams:teams",
        "lattice": "research.lattice:lattice",
    },
}
_SECTION_OF = {name: title for title, commands in _SECTIONS.items() for name in commands}


class _Commands(Mapping[str, Any]):
    def __init__(self) -> None:
        self._built: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._built:
            self._built[name] = _build(name, _SECTION_OF[name])
        return self._built[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_SECTION_OF)

    def __len__(self) -> int:
        return len(_SECTION_OF)


def _build(name: str, section: str) -> Any:
    declared = resolve_name(f"whodoes.cli.{_SECTIONS[section][name]}")
    parent = Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
    if isinstance(declared, Typer):
        parent.add_typer(declared, name=name, rich_help_panel=section)
    else:
        parent.command(name, rich_help_panel=section)(declared)
    use_plain_help(parent)
    return get_group(parent).commands[name]


class ProgramGroup(HelpGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = _Commands()  # type: ignore[assignment]
