"""Economic series from FRED and ALFRED, dated by when they were published."""
