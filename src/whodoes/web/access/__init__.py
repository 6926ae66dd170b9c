"""Who may do what: accounts, sessions, tokens, and the guard on every route."""
