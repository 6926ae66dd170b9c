"""What a language model's picks add to top-1 accuracy, on 100 texts of each English set.

    write FOLDER    write out the product's requests, with no truth, for a model to answer in bulk
    replay PATH     serve those answers on loopback to the product, and score it before and after

PATH is a file of JSON Lines, or a folder with files named answers*.jsonl. A request's id is a
digest of its messages, so answers to another matcher's shortlists are reported as missing.
"""

import hashlib
import json
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import TCPServer
from statistics import mean
from unittest.mock import patch

from benchmarks.classification.labelled_sets import SCORED, labelled, records
from benchmarks.common import parser, print_row
from whodoes import LlmSettings, load_matcher
from whodoes.llm.opinion import is_unsure
from whodoes.llm.opinion_prompts import SHORTLIST
from whodoes.llm.texts import reconsider

SAMPLE = 100
FILE_CHARACTERS = 60_000

TASK = """\
Each requests-NN.txt holds several requests. One starts with a line "### ID", and the rest is the
user's message. Answer each on its own, by the system message below. For each file, write
answers-NN.jsonl with one line for each request: the reply's JSON object, with the key "id" added.

{"id": "ID", "reason": "...", "main": "...", "others": []}

The system message:

"""

Messages = list[dict[str, str]]


def request_id(messages: Messages) -> str:
    return hashlib.sha256(json.dumps(messages).encode()).hexdigest()[:8]


@contextmanager
def serving(reply: Callable[[Messages], dict]) -> Iterator[LlmSettings]:
    """Run a chat server on loopback, with an empty cache so that every question reaches it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"content": json.dumps(reply(body["messages"]))}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, WHODOES_CACHE=cache),
        TCPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield LlmSettings(f"http://127.0.0.1:{server.server_address[1]}/v1", "replayed")
        finally:
            server.shutdown()


def classified(matcher: str, reply: Callable[[Messages], dict]):
    """Yield each set's name, its sample, and the answers before and after the second opinion."""
    for name in SCORED:
        data = labelled(name)
        sample = data.examples[:SAMPLE]
        before = load_matcher(data.ontology, matcher).classify(records(sample), SHORTLIST)
        with serving(reply) as llm:
            after = reconsider(records(sample), before, data.ontology, llm, top=1)
        yield name, sample, before, after


def write(folder: Path, matcher: str) -> None:
    if any(folder.glob("*")):
        sys.exit(f"{folder} is not empty. Name a new folder.")
    requests: dict[str, Messages] = {}

    def note(messages: Messages) -> dict:
        requests[request_id(messages)] = messages
        return {"main": None}

    list(classified(matcher, note))
    files = [""]
    for key, (_, user) in sorted(requests.items()):  # by digest, which mixes the sets
        # Only white space is added, so that no line is too long to read.
        lines = user["content"].replace('{"id": ', '\n{"id": ')
        if len(files[-1]) + len(lines) > FILE_CHARACTERS:
            files.append("")
        files[-1] += f"### {key}\n{lines}\n\n"
    (system,) = {messages[0]["content"] for messages in requests.values()}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "instructions.txt").write_text(f"{TASK}{system}\n", "utf-8")
    for number, text in enumerate(files, 1):
        (folder / f"requests-{number:02}.txt").write_text(text, "utf-8")
    size = mean(len(system) + len(user["content"]) for _, user in requests.values())
    print(f"Wrote {len(requests)} requests, of {size:,.0f} characters each, in {len(files)} files.")


def replay(path: Path, matcher: str) -> None:
    files = sorted(path.glob("answers*.jsonl")) if path.is_dir() else [path]
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    answers = {row.pop("id"): row for row in map(json.loads, filter(str.strip, lines))}
    missing = set()

    def reply(messages: Messages) -> dict:
        if (key := request_id(messages)) not in answers:
            missing.add(key)
        return answers.get(key, {"main": None})

    rows = {}
    for name, sample, before, after in classified(matcher, reply):
        data = labelled(name)
        unsure = [is_unsure(answer.ranked[0].score) for answer in before]
        mixed = [
            new if asked else old for old, new, asked in zip(before, after, unsure, strict=True)
        ]
        opinions = [answer.opinion for answer in after if hasattr(answer, "opinion")]
        rows[name] = [
            *(data.accuracy(sample, each) for each in (before, after, mixed)),
            100 * sum(unsure) / len(sample),
            data.accuracy(sample, before, SHORTLIST),
            100 * sum(not (each.main or each.others) for each in opinions) / len(sample),
            100 * (len(sample) - len(opinions)) / len(sample),
        ]
    if missing:
        sys.exit(f"{len(missing)} requests have no answer: {' '.join(sorted(missing)[:20])}")
    rows["mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    headings = ("matcher", "with the picks", "with --llm-unsure", "unsure", "in the shortlist")
    print_row("set", *headings, "no pick", "discarded")
    for name, row in rows.items():
        print_row(name, *row)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("step", choices=["write", "replay"])
    command.add_argument("path", type=Path)
    command.add_argument("--matcher", default="semantic")
    given = command.parse_args()
    (write if given.step == "write" else replay)(given.path, given.matcher)
