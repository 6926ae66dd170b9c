"""The methods from the literature, with their raw scores. docs/methods.md explains each."""
