"""Reading a posted form into a request model."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_origin

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile

from whodoes.errors import UsageError
from whodoes.web.uploads import Upload

M = TypeVar("M", bound=BaseModel)


async def _form(request: Request) -> FormData:
    return await request.form()


Posted = Annotated[FormData, Depends(_form)]


def text_of(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.strip() if isinstance(value, str) else ""


def lines_of(form: FormData, name: str) -> list[str]:
    """A list comes as a text with one item a line, or as several ticked boxes."""
    texts = [value for value in form.getlist(name) if isinstance(value, str)]
    return [line.strip() for text in texts for line in text.splitlines() if line.strip()]


def upload_of(file: object) -> Upload | None:
    """A browser sends a file with no name where none was chosen."""
    if isinstance(file, UploadFile) and file.filename:
        return Upload(file.filename, file.file.read())
    return None


def form_values(model: type[BaseModel], form: FormData) -> dict[str, Any]:
    """Return what was entered for a model's fields, unchecked. A blank leaves the default."""
    values: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        if get_origin(field.annotation) is list:
            values[name] = lines_of(form, name)
        elif field.annotation is bool:
            values[name] = name in form
        elif text := text_of(form, name):
            values[name] = text
    return values


def defaults(model: type[BaseModel]) -> dict[str, Any]:
    fields = model.model_fields.items()
    return {name: [] if field.is_required() else field.default for name, field in fields}


def checked(model: type[M], values: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        name, message = str(fault["loc"][0]), fault["msg"].partition(" after validation")[0]
        label = model.model_fields[name].title or name
        raise UsageError(f"{label}: {message.replace('Input should', 'This should')}.") from None


def read_form(model: type[M], form: FormData) -> M:
    return checked(model, form_values(model, form))
