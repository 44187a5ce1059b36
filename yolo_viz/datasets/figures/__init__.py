"""Pictures, plots and reports of a set."""
