"""Draws Slant and its peers, from the first table of a file that has a column "Slant".

python3 bench/plot.py comparison.md comparison.png
python3 bench/plot.py docs/performance.md docs/images/comparison.png
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
from markdown_tables import Row, read_tables

COLOURS = {"Slant": "#1f6fb2", "hypre": "#e69f00", "AmgX": "#5aa469", "stock": "#a6a6a6"}


def choose_columns(row: Row) -> dict[str, str]:
    """The colours by column. A peer of the same run goes before its recorded figures."""
    heads = {side: side if side in row else f"{side} †" for side in COLOURS}
    return {head: COLOURS[side] for side, head in heads.items() if head in row}


def read_time(cell: str) -> float:
    """Zero for a solver that fails or was not run."""
    digits = cell.strip("*").replace(",", "")
    return float(digits) if digits[:1].isdigit() else 0


def draw(table: list[Row], picture: Path) -> None:
    columns = choose_columns(table[0])
    width = 0.88 / len(columns)
    # Bars are cut off well above every runner-up, so that a few slow peers do not flatten the rest.
    ranked = [sorted(time for head in columns if (time := read_time(row[head]))) for row in table]
    top = 1.8 * max(time for times in ranked for time in times[:2])
    figure, axes = plt.subplots(figsize=(12, 4.4), layout="constrained")
    for k, (head, colour) in enumerate(columns.items()):
        times = [read_time(row[head]) for row in table]
        places = [group + (k - (len(columns) - 1) / 2) * width for group in range(len(table))]
        heights = [min(time, top) for time in times]
        bars = axes.bar(places, heights, width, color=colour, label=head.replace("stock", "stock PETSc"))
        labels = [f"{time:.0f}" + "\n↑" * (time > top) if time else "" for time in times]
        axes.bar_label(bars, labels, padding=2, fontsize=7.5, weight="bold" if head == "Slant" else "normal")
        axes.bar_label(bars, ["fails" * (row[head] == "fails") for row in table], padding=3, fontsize=8.5, rotation=90)
    axes.margins(x=0.01, y=0.12)
    axes.set_ylabel("Setup and solve, ms")
    axes.set_xticks(range(len(table)), [row["Problem"].replace(":", " ").replace(" ", "\n") for row in table])
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(columns), frameon=False)
    if any("†" in head for head in columns):
        axes.set_title("† from another run", loc="right", size=9)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    tables = read_tables(Path(sys.argv[1]).read_text())
    draw(next(table for table in tables if table and "Slant" in table[0]), Path(sys.argv[2]))
