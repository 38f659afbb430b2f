"""Running an account: the live day, manual orders, and the routines around them."""
