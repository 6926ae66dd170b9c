"""Real crawls of the generated directory: the requests that 90% of the wanted providers take.

Arguments are seeds; each gives another layout and another wanted trade.
"""

import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from focus_directory import Directory

from whodoes import CrawlSettings, run_crawl

VARIANTS = {"plain": {}, "opaque": {"opaque": True}, "decoy": {"decoy": True}}
VARIANTS["both"] = VARIANTS["opaque"] | VARIANTS["decoy"]
VARIANTS["bare"] = VARIANTS["both"] | {"bare": True}
BUDGET, SLICE = 2000, 200


def crawl(directory, strategy="focused"):
    """Return the requests until 90% of the providers were seen, and 90% of their profiles read."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            body = directory.pages.get(self.path, "").encode()
            asked.extend([self.path] if body else [])
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seed, db = f"http://127.0.0.1:{server.server_port}/", Path(folder, "focus.db")
        for spent in range(0, BUDGET, SLICE):  # in slices, so as to stop once the goal is met
            settings = CrawlSettings(
                max_pages=min(SLICE, BUDGET - spent), delay=0, strategy=strategy
            )
            run_crawl(seed, directory.ontology, db, settings=settings, matcher="fast")
            if all(needed := directory.requests_for(0.9, asked)):
                break
        server.shutdown()
    return needed


def main():
    print(f"{'site':8}{'trade':26}{'providers':>10}{'profiles':>10}")
    for seed in map(int, sys.argv[1:] or "0"):
        for number, (name, variant) in enumerate(VARIANTS.items()):
            directory = Directory(seed=seed * len(VARIANTS) + number, **variant)
            needed = (f"{requests or f'>{BUDGET}':>10}" for requests in crawl(directory))
            print(f"{name:8}{directory.trade:26}", *needed, sep="", flush=True)


if __name__ == "__main__":
    main()
