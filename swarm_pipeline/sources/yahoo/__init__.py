"""Yahoo Finance, through yfinance. It needs no key."""
