"""Finding the businesses and links on a web page."""
