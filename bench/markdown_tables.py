"""Reads the tables that the benchmarks print."""

from collections.abc import Iterator
from itertools import groupby

Row = dict[str, str]


def read_tables(text: str) -> Iterator[list[Row]]:
    """Each table's rows, whose cells go by the heads of their columns."""
    for is_table, lines in groupby(text.splitlines(), lambda line: line.startswith("|")):
        if is_table:
            heads, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
            yield [dict(zip(heads, row, strict=False)) for row in rows]
