"""How other people lay out their tensors, and reading those. The board and the checks both use it."""
