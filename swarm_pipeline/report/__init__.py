"""Pages and explanations."""
