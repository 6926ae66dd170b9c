"""What programs may rely on, a line each. `python -m tests.released.surface` records new lines."""

import dataclasses
import enum
import inspect
import typing
from pathlib import Path

from fastapi import FastAPI
from typer.main import get_command

import whodoes
from whodoes.cli import app
from whodoes.web import api, pages

RECORDED = Path(__file__).with_name("surface.txt")


def signature(name, function):
    """An argument's place counts only if it can be given by position."""
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"python {name}() needs ({', '.join(p.name for p in given if p.default is p.empty)})"
    for place, parameter in enumerate(given):
        where = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
        yield f"python {name}() takes {parameter.name}{where}"


def members(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    own = [name for base in kind.__mro__ if is_ours(base) for name in vars(base)]
    return {name for name in (*own, *(field.name for field in fields)) if name[0] != "_"}


def is_ours(kind):
    return inspect.isclass(kind) and kind.__module__.startswith("whodoes.")


def kinds_in(hint):
    if is_ours(hint):
        yield hint
    for part in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from kinds_in(part)


def handed_out(thing):
    """The classes that a program meets through a function's result or a class's fields."""
    hints = typing.get_type_hints(thing, localns={"Matrix": object})
    for hint in hints.values() if inspect.isclass(thing) else [hints.get("return")]:
        yield from kinds_in(hint)


def python():
    waiting, seen = [], set()
    for name in whodoes.__all__:
        waiting.append(thing := getattr(whodoes, name))
        yield f"python {name}"
        if not getattr(thing, "_is_protocol", False) and name != "WhodoesError":
            yield from signature(name, thing)
    while waiting:
        if (thing := waiting.pop()) in seen:
            continue
        seen.add(thing)
        waiting += handed_out(thing)
        for name in members(thing) if inspect.isclass(thing) else ():
            member = getattr(thing, name, None)
            value = f" = {member.value}" if isinstance(member, enum.Enum) else ""
            yield f"python {thing.__name__}.{name}{value}"
            if inspect.isfunction(member):
                yield from signature(f"{thing.__name__}.{name}", member)


def commands(command=None, path="whodoes"):
    command = command or get_command(app)
    yield f"command {path}"
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for place, parameter in enumerate(arguments):
        yield f"command {path} takes argument {place}"
        if parameter.nargs < 0:
            yield f"command {path} takes more arguments"
    for parameter in command.params:
        if parameter not in arguments:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                yield f"command {path} {flag}{'' if parameter.is_flag else ' VALUE'}"
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{path} {word}")


def keys(schema, shapes, path=""):
    if name := schema.get("$ref", "").rpartition("/")[2]:
        schema, shapes = shapes.get(name, {}), {k: v for k, v in shapes.items() if k != name}
    for part in (*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())):
        yield from keys(part, shapes, path)
    for key, part in schema.get("properties", {}).items():
        yield path + key
        yield from keys(part, shapes, f"{path}{key}.")


def routes():
    for router in pages.ROUTERS:
        for route in router.routes:
            yield from (f"route {method} {route.path}" for method in route.methods)
    web = FastAPI()
    for router in api.ROUTERS:
        web.include_router(router)
    document = web.openapi()
    shapes = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield (route := f"route {method.upper()} {path}")
            asked = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]
            answers = [each for code, each in operation["responses"].items() if code[0] == "2"]
            for verb, parts in (("takes", [operation.get("requestBody", {})]), ("gives", answers)):
                forms = [form for part in parts for form in part.get("content", {}).values()]
                found = [key for form in forms for key in keys(form.get("schema", {}), shapes)]
                yield from (f"{route} {verb} {key}" for key in found)
            yield from (f"{route} ?{name}" for name in asked)


def current():
    return {*python(), *commands(), *routes()}


def recorded():
    return set(RECORDED.read_text("utf-8").splitlines()) if RECORDED.exists() else set()


if __name__ == "__main__":
    RECORDED.write_text("".join(f"{line}\n" for line in sorted(recorded() | current())), "utf-8")
