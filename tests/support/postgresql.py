"""A real PostgreSQL server on loopback, in a folder of its own."""

import hashlib
import hmac
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from base64 import b64encode
from pathlib import Path

import psutil
import psycopg

PASSWORD = "open-sesame"

# What is committed still survives a crash of the server, though not one of the machine.
_THROWAWAY = """
fsync = off
full_page_writes = off
wal_level = minimal
max_wal_senders = 0
wal_init_zero = off
autovacuum = off
shared_buffers = 32MB
"""


def find_programs():
    """Return the folder of the server's programs. Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def cpu_seconds(server_pid):
    """Return what a server and all its processes have used so far."""
    parent = psutil.Process(server_pid)
    living = (sum(child.cpu_times()[:2]) for child in parent.children())
    return sum(parent.cpu_times()[:4]) + sum(living)


def _quick_verifier(password):
    """A SCRAM verifier with one round of hashing. The usual 4,096 would slow every connection."""
    salt = os.urandom(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    client, server = (hmac.digest(salted, key, "sha256") for key in (b"Client Key", b"Server Key"))
    parts = (b64encode(part).decode() for part in (salt, hashlib.sha256(client).digest(), server))
    return "SCRAM-SHA-256$1:{}${}:{}".format(*parts)


class Server:
    def __init__(self, *, durable=False):
        self._programs = find_programs()
        self._folder = Path(tempfile.mkdtemp(prefix="whodoes-postgresql-"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self._numbers = itertools.count(1)
        self.port = free_port()
        (self._folder / "password").write_text(_quick_verifier(PASSWORD))
        if self._user:  # the server refuses to run as root
            shutil.chown(self._folder, self._user)
        login = "--username=crawler", "--auth=scram-sha-256", "--pwfile=password"
        self._run("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *login)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            print(f"listen_addresses = '127.0.0.1'\nport = {self.port}", file=settings)
            print("unix_socket_directories = ''", file=settings)
            print("" if durable else _THROWAWAY, file=settings)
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
