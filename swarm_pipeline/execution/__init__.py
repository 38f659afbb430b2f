"""Brokers, and everything that talks to them."""
