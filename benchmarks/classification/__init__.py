"""Accuracy and speed of the matchers, and what they gain from review."""
