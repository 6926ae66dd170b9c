"""The methods from the literature, with their raw scores. See docs/research/methods.md."""
