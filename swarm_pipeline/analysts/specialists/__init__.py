"""Analysts who each read one kind of evidence."""
