"""The parts of the Encoder page."""
