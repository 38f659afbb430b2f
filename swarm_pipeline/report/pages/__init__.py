"""The dashboard's pages. Each module turns a visit into the values for the template of the same name."""
