"""From many signals to one view per ticker."""
