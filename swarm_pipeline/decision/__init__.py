"""The daily step, the same in a backtest and live."""
