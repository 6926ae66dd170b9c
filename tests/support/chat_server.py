"""An OpenAI-compatible server on loopback, whose answers and faults a test scripts."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from tests.support.server import Reply
from whodoes import LlmSettings


@dataclass
class Request:
    path: str
    headers: Message
    body: dict
    time: float

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def data(self):
        return json.loads(self.text)

    @property
    def ids(self):
        return [category["id"] for category in self.data["categories"]]


def pick(main, *others, reason="It says so."):
    return json.dumps({"reason": reason, "main": main, "others": others})


def error(status, message="", **headers):
    body = json.dumps({"error": {"message": message}})
    return Reply(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


class ChatServer:
    """`answer` is a reply's text, a `Reply`, None to hang up, or a function of the `Request`."""

    def __init__(self, answer):
        self.answer, self.requests = answer, []
        self.closing = threading.Event()
        self._server = ThreadingTCPServer(("127.0.0.1", 0), _Handler)
        self._server.chat = self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}/v1"
        self.flags = ["--llm", self.url, "--llm-model", "tiny"]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def settings(self, model="tiny", **options):
        return LlmSettings(self.url, model, **options)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_POST(self):
        chat = self.server.chat
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chat.requests.append(request := Request(self.path, self.headers, body, time.monotonic()))
        reply = chat.answer(request) if callable(chat.answer) else chat.answer
        if reply is None:
            return
        if not isinstance(reply, Reply):
            reply = Reply(json.dumps({"choices": [{"message": {"content": reply}}]}))
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass
