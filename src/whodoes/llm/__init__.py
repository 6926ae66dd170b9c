"""Asking a language model on an OpenAI-compatible server: second opinions, and phrases for leaves.

Only `client.py` makes requests, and only for `LlmSettings` that a caller has passed. They are never
stored.
"""
