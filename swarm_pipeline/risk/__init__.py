"""The gate that every order passes, its rules and its approvals."""
