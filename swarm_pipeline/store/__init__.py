"""What a home keeps: Delta tables, books and the SQL records."""
