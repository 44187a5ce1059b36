"""Write a set's usable boxes, with accepted suggestions, as a new set. docs/review.md has the rules."""
