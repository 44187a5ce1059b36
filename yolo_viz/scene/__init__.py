"""What the user drew, and its stored forms."""
