"""The families of losses."""
