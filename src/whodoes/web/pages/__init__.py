"""The pages. Each module has a `router`, which `whodoes.web.app` lists."""
