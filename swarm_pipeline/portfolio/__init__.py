"""From a view to target holdings and their exits."""
