"""The web app on loopback, and clients that are logged in to it."""

import re
import threading
from contextlib import contextmanager

import httpx2
from argon2.profiles import CHEAPEST

from whodoes.web.access.users import ROLES
from whodoes.web.server import open_server
from whodoes.web.settings import WebSettings

PASSWORD = "a long enough password"


class Client(httpx2.Client):
    """Keeps cookies, and sends the CSRF token of the last login with every request."""

    def log_in(self, name, password=PASSWORD, path="/login"):
        self.read_token(path)
        answer = self.post(path, data={"name": name, "password": password})
        if answer.status_code == 303:
            self.read_token("/nowhere")
        return answer

    def read_token(self, path):
        page = self.get(path, follow_redirects=True).text
        self.headers["X-CSRF-Token"] = re.search(r'"csrf-token" content="(\w+)"', page)[1]


class App:
    """Unless it is new, it has one user for each role, named after the role."""

    def __init__(self, server):
        self.server, self.backend, self.url = server, server.backend, server.url
        self.db = server.backend.settings.db
        self.clients = []

    def client(self, name=None):
        """Return a new client, logged in if it has a name. It follows no redirects."""
        self.clients.append(client := Client(base_url=self.url, timeout=120, verify=False))
        if name:
            assert client.log_in(name).status_code == 303
        return client

    def token(self, name):
        return self.backend.keys.make_token(self.backend.users.named(name), "a test")

    def log_in(self, page, name):
        page.goto(f"{self.url}/login")
        page.get_by_label("User name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(f"{self.url}/")


@contextmanager
def running(db, state, *, new=False, **settings):
    with open_server(WebSettings(db, state, port=0, hashing=CHEAPEST, **settings)) as server:
        for role in () if new else ROLES:
            server.backend.users.add(role, PASSWORD, role)
        thread = threading.Thread(target=server.run)
        thread.start()
        app = App(server)
        try:
            yield app
        finally:
            for client in app.clients:
                client.close()
            server.stop()
            thread.join()
