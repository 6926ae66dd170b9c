"""Finding the businesses of a trade around a place, with no addresses to start from."""
