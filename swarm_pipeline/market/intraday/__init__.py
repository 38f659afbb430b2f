"""Five-minute bars as they could be known at each of a day's decisions."""
