"""whodoes: find out who offers what in a trade."""

__version__ = "0.1.0"
