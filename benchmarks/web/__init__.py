"""Response times of the web app."""
