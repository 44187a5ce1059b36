"""Rows of delimited text."""

import csv
from collections.abc import Iterator

DELIMITERS = ",;\t|"


def rows_of(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its line number. A stray quote spoils only its own row."""
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[index].rstrip(" ") + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(trimmed := [cell.strip() for cell in cells]):
                    yield done + 1, trimmed
                done = start + reader.line_num
        except csv.Error:
            yield done + 1, [cell.strip().strip('"') for cell in lines[done].split(delimiter)]
            done += 1
