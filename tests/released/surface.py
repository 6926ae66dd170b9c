"""Checks for surface.txt, which lists what the user docs of a release show.

A line is `KIND SUBJECT: ITEM ITEM ...`, and a subject may take several lines. Each function here
returns the items that a subject has now.
"""

import dataclasses
import inspect
from collections import defaultdict
from pathlib import Path
from pkgutil import resolve_name

from fastapi import FastAPI
from typer.main import get_command

from whodoes.cli import app
from whodoes.web import api, pages


def promised(kind):
    subjects = defaultdict(list)
    for line in Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines():
        if line.startswith(f"{kind} "):
            subject, _, items = line.removeprefix(f"{kind} ").partition(":")
            subjects[subject] += items.split()
    assert subjects, f"surface.txt has no line of the kind {kind}"
    return subjects


def public(name):
    return resolve_name(f"whodoes:{name}")


def attributes(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    declared = [name for base in kind.__mro__ for name in inspect.get_annotations(base)]
    return {*dir(kind), *declared, *(field.name for field in fields)}


def call_error(call):
    """Say why a call such as `f(a, _, b=)` no longer fits, or return None.

    `a` is given by position and must keep its name, `_` by position only, and `b=` by keyword.
    """
    name, _, written = call.removesuffix(")").partition("(")
    arguments = written.replace(",", " ").split()
    positional = [argument for argument in arguments if not argument.endswith("=")]
    keywords = {argument[:-1]: None for argument in arguments if argument.endswith("=")}
    try:
        bound = inspect.signature(public(name)).bind(*positional, **keywords).arguments
    except (AttributeError, TypeError) as error:
        return str(error)
    moved = [each for each in positional if each != "_" and bound.get(each) != each]
    return f"{moved} moved or renamed" if moved else None


def commands(command=None, path="whodoes"):
    """`--flag=` takes a value, `ARG1` is the first argument, and `ARGS` any number of them."""
    command, items = command or get_command(app), set()
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for place, parameter in enumerate(arguments, 1):
        items |= {f"ARG{place}", "ARGS"} if parameter.nargs < 0 else {f"ARG{place}"}
    for parameter in command.params:
        if parameter not in arguments:
            flags = (*parameter.opts, *parameter.secondary_opts)
            items |= {flag if parameter.is_flag else f"{flag}=" for flag in flags}
    found = {path: items}
    for word, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {word}")
    return found


def json_keys(value, path=""):
    """Nested keys are joined by dots."""
    if isinstance(value, list):
        return {key for item in value for key in json_keys(item, path)}
    if isinstance(value, dict):
        return {k for key in value for k in (path + key, *json_keys(value[key], f"{path}{key}."))}
    return set()


def _schema_keys(schema, shapes, path=""):
    if name := schema.get("$ref", "").rpartition("/")[2]:
        schema, shapes = shapes.get(name, {}), {k: v for k, v in shapes.items() if k != name}
    for part in (*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())):
        yield from _schema_keys(part, shapes, path)
    for key, part in schema.get("properties", {}).items():
        yield path + key
        yield from _schema_keys(part, shapes, f"{path}{key}.")


def routes():
    """`?name` is in the query, `>name` in the request's body, and `name` in the answer."""
    web = FastAPI()
    for router in api.ROUTERS:
        web.include_router(router)
    document = web.openapi()
    shapes = document["components"]["schemas"]
    found = {
        f"{method} {route.path}": set()
        for router in pages.ROUTERS
        for route in router.routes
        for method in route.methods
    }
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            items = {f"?{p['name']}" for p in operation.get("parameters", ()) if p["in"] == "query"}
            answers = [each for code, each in operation["responses"].items() if code[0] == "2"]
            for mark, parts in ((">", [operation.get("requestBody", {})]), ("", answers)):
                for form in (form for part in parts for form in part.get("content", {}).values()):
                    items.update(_schema_keys(form.get("schema", {}), shapes, mark))
            found[f"{method.upper()} {path}"] = items
    return found
