"""`whodoes user`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer, prompt

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.serve import State, needing_web

if TYPE_CHECKING:
    from whodoes.web.access.keys import Keys
    from whodoes.web.access.users import Users

app = Typer(help="Manage the web app's accounts.", no_args_is_help=True)

Name = Annotated[str, Argument(metavar="NAME", help="The user name.")]
Role = Literal["viewer", "reviewer", "administrator"]

_ROLES = "A viewer reads, a reviewer also corrects, and an administrator also crawls."


@app.command()
def add(
    name: Name,
    role: Annotated[Role, Option("--role", metavar="ROLE", help=_ROLES)] = "viewer",
    db: options.Db = options.DEFAULT_DB,
    state: State = None,
) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    with _accounts(db, state, create=True) as (users, _):
        added = users.add(name, _password(), role)
    say(f"Added {added.name} ({added.role}).")


@app.command("list")
def list_(
    db: options.Db = options.DEFAULT_DB, state: State = None, as_json: options.Json = False
) -> None:
    """List the accounts, with their sessions and tokens."""
    with _accounts(db, state) as (users, keys):
        for user in users.all():
            kinds = [key.kind for key in keys.of(user)]
            sessions, tokens = kinds.count("session"), kinds.count("token")
            if as_json:
                print_json(
                    {"name": user.name, "role": user.role, "sessions": sessions, "tokens": tokens}
                )
            else:
                held = f"{count(sessions, 'session')}, {count(tokens, 'token')}"
                say(f"{user.name:20} {user.role:14} {held}")


@app.command()
def role(
    name: Name,
    role: Annotated[Role, Argument(metavar="ROLE", help=_ROLES)],
    db: options.Db = options.DEFAULT_DB,
    state: State = None,
) -> None:
    """Give a user another role. It holds from their next request."""
    with _accounts(db, state) as (users, _):
        say(f"{users.set_role(name, role).name} is now: {role}.")


@app.command()
def password(name: Name, db: options.Db = options.DEFAULT_DB, state: State = None) -> None:
    """Set a new password. This ends the user's sessions and tokens, and lifts a login limit."""
    with _accounts(db, state) as (users, _):
        users.set_password(users.named(name).name, _password())
    say(f"{name} has a new password.")


@app.command()
def token(
    name: Name,
    label: Annotated[str, Option(metavar="TEXT", help="What it is for.")] = "command line",
    days: Annotated[int, Option(metavar="N", help="How long it lasts.")] = 90,
    db: options.Db = options.DEFAULT_DB,
    state: State = None,
) -> None:
    """Print a new bearer token for the API. It has the user's role."""
    with _accounts(db, state) as (users, keys):
        say(keys.make_token(users.named(name), label, days))


@app.command()
def revoke(name: Name, db: options.Db = options.DEFAULT_DB, state: State = None) -> None:
    """End all sessions and tokens of a user."""
    with _accounts(db, state) as (users, keys):
        say(f"Revoked {keys.revoke_all(users.named(name))} of {name}'s sessions and tokens.")


@app.command()
def remove(name: Name, db: options.Db = options.DEFAULT_DB, state: State = None) -> None:
    """Delete an account. Its decisions stay in the catalog."""
    with _accounts(db, state) as (users, _):
        users.remove(name)
    say(f"Removed {name}.")


@contextmanager
def _accounts(db: str, state: Path | None, create: bool = False) -> "Iterator[tuple[Users, Keys]]":
    with needing_web():
        from whodoes.web.access.keys import Keys
        from whodoes.web.access.store import AccountStore
        from whodoes.web.access.users import Users
        from whodoes.web.settings import WebSettings, state_folder

    settings = WebSettings(db, state or state_folder(db))
    with AccountStore(settings.state, create=create) as store:
        yield Users(store, settings.hashing), Keys(store, settings.session_idle)


def _password() -> str:
    """Read a password. It is never an argument, which other users could see."""
    if sys.stdin.isatty():
        return str(prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
