"""Saved real sites, served by a proxy on loopback that forwards nothing.

WHODOES_TEST_DATA holds sites/NAME.tar.xz, with each site's truth in NAME.json.
"""

import json
import mimetypes
import re
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote, urlsplit

from benchmarks.common import data_folder
from tests.support.server import Reply, Site, redirect

Truth = dict[str, Any]


def read_truths() -> list[Truth]:
    paths = sorted(data_folder("sites").glob("*.json"))
    return [json.loads(path.read_text("utf-8")) | {"path": path} for path in paths]


def bare_host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def start_url(truth: Truth) -> str:
    return f"http://{truth['host']}{truth['start']}"


@contextmanager
def serving(truths: Sequence[Truth]) -> Iterator[Site]:
    """Serve each site as a static host would, with its links to itself in plain HTTP."""
    files: dict[tuple[str, str], bytes] = {}
    for truth in truths:
        host = bare_host(start_url(truth))
        itself = re.compile(
            rb"(?i)https?:(\\?/\\?/)(?:www\.)?%s(?![\w.-])" % re.escape(host).encode()
        )
        with tarfile.open(truth["path"].with_suffix(".tar.xz")) as archive:
            for member in archive:
                if file := archive.extractfile(member):
                    plain = itself.sub(rb"http:\g<1>" + truth["host"].encode(), file.read())
                    files[host, f"/{member.name}"] = plain

    def answer(request: BaseHTTPRequestHandler) -> Reply:
        host, path = bare_host(request.path), unquote(urlsplit(request.path).path) or "/"
        for name in (path, f"{path}.html", f"{path}index.html"):
            if (body := files.get((host, name))) is not None:
                kind = mimetypes.guess_type(name)[0] or "text/plain"
                is_utf8 = body.decode(errors="ignore").encode() == body
                return Reply(body, 200, {"Content-Type": kind + "; charset=utf-8" * is_utf8})
        is_folder = (host, f"{path}/index.html") in files
        return redirect(f"{urlsplit(request.path).path}/", 301) if is_folder else Reply("", 404)

    with closing(Site({"*": answer})) as proxy:
        yield proxy
