"""People's decisions and corrections, the review queue, and learned descriptions."""
