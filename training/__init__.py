"""Scripts that fit the weights which the product ships."""
