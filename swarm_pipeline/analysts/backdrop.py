"""Analysts who read the market or a sector rather than the ticker itself."""

from swarm_pipeline.analysts.scorecard import Scorecard


class Backdrop(Scorecard):
    """Colours the view that a ticker's own analysts form. It makes no quorum, and breaks none."""
