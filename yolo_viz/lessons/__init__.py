"""Lessons: text files whose numbers, answers and tasks are checked against the real loss."""
