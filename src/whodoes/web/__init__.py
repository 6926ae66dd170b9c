"""The web app: pages and a JSON API over the same code as the command line."""
