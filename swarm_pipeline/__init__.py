"""Free public data in; explained, risk-checked orders out."""
