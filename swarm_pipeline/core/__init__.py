"""Settings, the trading calendar, symbols, and the account and order types."""
