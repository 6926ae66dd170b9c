"""Accuracy and speed of reading records from pages."""
