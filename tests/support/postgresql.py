"""A real PostgreSQL server on loopback, in a folder of its own."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

PASSWORD = "open-sesame"


def find_programs():
    """Return the folder of the server's programs. Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, *, durable=False):
        self._programs = find_programs()
        self._folder = Path(tempfile.mkdtemp(prefix="whodoes-postgresql-"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self._numbers = itertools.count(1)
        self.port = free_port()
        (self._folder / "password").write_text(PASSWORD)
        if self._user:  # the server refuses to run as root
            shutil.chown(self._folder, self._user)
        login = "--username=crawler", "--auth=scram-sha-256", "--pwfile=password"
        self._run("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *login)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            print(f"listen_addresses = '127.0.0.1'\nport = {self.port}", file=settings)
            print(f"unix_socket_directories = ''\nfsync = {durable}", file=settings)
        self.start()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def close(self):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    @property
    def pid(self):
        return int((self._folder / "data" / "postmaster.pid").read_text().split()[0])

    def url(self, database):
        return f"postgresql://crawler:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"catalog{next(self._numbers)}"
        self._administer(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop(self, url):
        self._administer(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _administer(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, **quiet)
