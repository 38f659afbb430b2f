"""Styles inspired by well-known investors' published ideas."""
