"""How well addresses are placed."""
