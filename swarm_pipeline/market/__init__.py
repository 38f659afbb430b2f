"""The point-in-time view of the market, and the features computed from it."""
