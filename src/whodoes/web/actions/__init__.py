"""The operations behind both a page and an API route."""
