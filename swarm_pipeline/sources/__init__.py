"""One module per provider or kind of file, and the market generator."""
