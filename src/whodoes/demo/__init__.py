"""An invented business directory that can be served on loopback, and the truth about it."""

from whodoes.demo.directory import Branch, Business
from whodoes.demo.server import serve
from whodoes.demo.site import Site, build_site

__all__ = ["Branch", "Business", "Site", "build_site", "serve"]
