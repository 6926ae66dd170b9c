"""Positions on the globe: an offline gazetteer, distances, and circles around a place."""

from whodoes.geo.circle import Box, Circle, km_between
from whodoes.geo.lookup import circle_around

__all__ = ["Box", "Circle", "circle_around", "km_between"]
