"""From a replay's tables to its statistics and its verdict."""
