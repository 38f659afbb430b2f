"""The scorecard mechanism and the analysts declared on it."""
