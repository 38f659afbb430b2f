"""Alpaca's data API, through alpaca-py."""
