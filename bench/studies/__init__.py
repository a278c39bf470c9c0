"""Studies of what the product learns and concludes. Each prints the figures that docs/ quotes."""
