"""An invented business directory that can be served on loopback, and the truth about it."""

from whodoes.demo.directory import Business, DemoBranch
from whodoes.demo.server import serve
from whodoes.demo.site import DemoSite, build_site

__all__ = ["Business", "DemoBranch", "DemoSite", "build_site", "serve"]
