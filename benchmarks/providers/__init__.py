"""Accuracy and speed of merging records into providers, and of exporting them."""
