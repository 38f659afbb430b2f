"""Backtests, and the means to judge them."""
