"""The JSON API. Each module has a `router`, which `whodoes.web.app` lists."""
