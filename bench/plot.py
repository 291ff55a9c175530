"""Draws the best stock and the best Slant case of each problem in the table `solution`.

python3 bench/plot.py solution.md solution.png
"""

import sys
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt

SIDES = {"stock": ("Best of stock PETSc", "#9a9a9a"), "slant": ("Best of Slant", "#1f6fb2")}


class Solve(NamedTuple):
    milliseconds: float
    method: str


def read_best(table: Path) -> dict[str, dict[str, Solve]]:
    """The fastest converged solve, by problem and side."""
    best: dict[str, dict[str, Solve]] = {}
    for line in table.read_text().splitlines():
        if not any(f"| {side}_" in line for side in SIDES) or "not converged" in line or "failed" in line:
            continue
        problem, case, setup, solve = (cell.strip() for cell in line.split("|")[1:5])
        side, method = case.split("_", 1)
        own = Solve(float(setup) + float(solve), method.replace("_", " + "))
        by_side = best.setdefault(problem, {})
        by_side[side] = min(own, by_side.get(side, own))
    return best


def draw(best: dict[str, dict[str, Solve]], picture: Path) -> None:
    figure, axes = plt.subplots(figsize=(8, 3.8), layout="constrained")
    for offset, (side, (label, colour)) in zip((-0.2, 0.2), SIDES.items(), strict=True):
        solves = [by_side[side] for by_side in best.values()]
        places = [row + offset for row in range(len(best))]
        bars = axes.barh(places, [solve.milliseconds for solve in solves], 0.38, color=colour, label=label)
        axes.bar_label(bars, [f"{solve.milliseconds:.0f}  {solve.method}" for solve in solves], padding=4, fontsize=9)
    axes.set_yticks(range(len(best)), [problem.replace(":", " ") for problem in best])
    axes.invert_yaxis()
    axes.margins(x=0.28)
    axes.set_xlabel("Packing, setup and solve, ms")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", frameon=False)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(read_best(Path(sys.argv[1])), Path(sys.argv[2]))
