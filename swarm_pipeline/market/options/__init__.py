"""Option chains, stored or modelled, with their greeks and features."""
