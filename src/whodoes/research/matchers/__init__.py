"""The methods from the literature, with their raw scores. docs/research/methods.md explains each."""
