"""Fails any connection or name lookup that would leave this machine.

The tests load it into their own process, and Python loads it into their children because its
folder is on PYTHONPATH. Product code may swallow the exception, so each attempt is also written
to the file that WHODOES_TEST_ESCAPES names, which is checked after every test.
"""

import ipaddress
import os
import sys


def _is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "", "localhost"):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _audit(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if not _is_local(host):
        with open(os.environ["WHODOES_TEST_ESCAPES"], "a") as escapes:  # noqa: PTH123
            print(host, file=escapes)
        raise OSError(f"tests may use loopback only, not {host}")


sys.addaudithook(_audit)
