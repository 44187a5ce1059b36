"""Reading and writing JSON, arrays and pictures."""
