"""SEC EDGAR: its documents, read from files or fetched."""
