import socket
import ssl
import struct
import subprocess
import time
from shutil import which

import pytest

from tests.support.programs import require
from whodoes.fetch.response import Cause


@pytest.mark.parametrize("pause", [0, 0.1])
@pytest.mark.parametrize("reset", [False, True])
def test_a_reset_cuts_a_body_of_no_stated_length(serve, fetch, reset, pause):
    def reply(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Half")
        time.sleep(pause)
        if reset:
            linger = struct.pack("ii", 1, 0)
            handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
            socket.close(handler.connection.detach())

    result = fetch(serve({"/": reply}).url)
    if reset:
        assert result.cause in (Cause.TRUNCATED, Cause.CONNECTION)
    else:
        assert result.body == b"<p>Half"


def test_an_authority_with_no_key_usage_is_trusted_when_given(serve, fetch, tmp_path, monkeypatch):
    require(which("openssl"), "apt-get install openssl")
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for options in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=site -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run(f"{new} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")
    default_context = ssl.create_default_context

    def strict_context():  # as from Python 3.13 on
        context = default_context()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    site = serve({"/": "<p>Hello"}, tls=tls)
    assert fetch(site.url, ca_bundle=tmp_path / "ca.pem").status == 200
    assert fetch(site.url).cause == Cause.TLS
