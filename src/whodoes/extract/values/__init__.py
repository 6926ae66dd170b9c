"""Recognising the value of each field in text, wherever on a page it stands."""
