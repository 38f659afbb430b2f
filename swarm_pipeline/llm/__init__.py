"""Asking a language model: the client, the answer cache, rate limits and budgets."""
