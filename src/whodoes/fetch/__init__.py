"""Bytes from the network, the browser, archives and saved files. No reader is imported here."""
