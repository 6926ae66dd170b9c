"""The crawler: frontier, scope, politeness, link strategies and the worker loop."""
