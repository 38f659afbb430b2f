"""The committee: a planner chooses the analysts, a risk officer allocates and a manager decides."""
