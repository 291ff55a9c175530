"""Sums up slant-bench's solves: Slant's time on each problem, the best of each peer, and their ratio.

python3 bench/comparison.py CASES.md [RECORDED.toml]

Slant's cases are slant, from_host and cold. Any other is a peer's, SIDE_SETTING.
"""

import math
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import tomllib
from markdown_tables import Row, read_tables

OWN_HEADS = {"slant": "Slant", "from_host": "From the host", "cold": "Cold"}
# A peer's recurrence may drift from the true residual. It is allowed ten times the tolerance.
LARGEST_RESIDUAL = 1e-7

Times = dict[str, float]  # in ms by problem; infinite without convergence, and missing if it was not run


class Solve(NamedTuple):
    milliseconds: float
    case: str
    iterations: str


def read_solve(row: Row) -> Solve:
    residual, _, remark = row["residual"].partition(",")
    if remark or not float(residual) <= LARGEST_RESIDUAL:
        return Solve(math.inf, row["case"], "")
    return Solve(float(row["setup, ms"]) + float(row["solve, ms"]), row["case"], row["iterations"])


def read_best(text: str) -> dict[str, dict[str, Solve]]:
    """The quickest solve, by side and problem. Each of Slant's cases is a side."""
    best: dict[str, dict[str, Solve]] = defaultdict(dict)
    for table in read_tables(text):
        for row in table:
            solve = read_solve(row)
            side = best[solve.case if solve.case in OWN_HEADS else solve.case.partition("_")[0]]
            side[row["problem"]] = min(solve, side.get(row["problem"], solve))
    return best


def times_of(solves: dict[str, Solve]) -> Times:
    return {problem: solve.milliseconds for problem, solve in solves.items()}


def time_cells(times: Times, digits: int = 1) -> dict[str, str]:
    return {problem: f"{time:,.{digits}f}" if time < math.inf else "fails" for problem, time in times.items()}


def ratios(own: Times, peers: list[Times]) -> dict[str, float]:
    """The best peer's time over Slant's, where both are finite."""
    best = {problem: min(peer.get(problem, math.inf) for peer in peers) for problem in own}
    return {problem: best[problem] / own[problem] for problem in own if max(best[problem], own[problem]) < math.inf}


class Summary:
    """The columns of the table, and the paragraphs below it."""

    def __init__(self, best: dict[str, dict[str, Solve]]) -> None:
        self.problems = list(dict.fromkeys(problem for side in best.values() for problem in side))
        self.own = times_of(best["slant"])
        self.columns = {"Iterations": {problem: solve.iterations for problem, solve in best["slant"].items()}}
        self.columns |= {head: time_cells(times_of(best[case])) for case, head in OWN_HEADS.items() if case in best}
        self.notes: list[str] = []

    def add_peers(self, peers: dict[str, Times], mark: str, run: str) -> None:
        gains = ratios(self.own, list(peers.values()))
        self.columns |= {side + mark: time_cells(times, 0) for side, times in peers.items()}
        self.columns["Times faster" + mark] = {problem: f"{gain:.2f}" for problem, gain in gains.items()}
        if gains:
            self.notes.append(
                f"Against the best peer of {run}, Slant is {geometric_mean(gains.values()):.2f} times as fast in the "
                f"geometric mean, and {min(gains.values()):.2f} at least, "
                f"on the {len(gains)} of {len(self.problems)} problems that both solve."
            )

    def add_measured(self, peers: dict[str, dict[str, Solve]]) -> None:
        self.add_peers({side: times_of(solves) for side, solves in peers.items()}, "", "this run")
        for side, solves in peers.items():
            winners = (f"{problem} {solve.case}" for problem, solve in solves.items() if solve.milliseconds < math.inf)
            self.notes.append(f"The best of {side}: {', '.join(winners) or 'none converged'}.")

    def add_recorded(self, recorded: dict[str, Any]) -> None:
        times, settings = recorded["milliseconds"], recorded["settings"]
        self.notes += [
            f"† From another run, on {recorded['hardware']} with {recorded['versions']}. {recorded['method']}",
            "\n".join(f"- {side}: {text}." for side, text in settings.items()),
        ]
        self.add_peers({side: {key: row[side] for key, row in times.items()} for side in settings}, " †", "that run")

    def __str__(self) -> str:
        rows = [["Problem", *self.columns], ["---", *["--:"] * len(self.columns)]]
        rows += [[problem, *(cells.get(problem, "") for cells in self.columns.values())] for problem in self.problems]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join(["Setup and solve, ms:", table, *self.notes])


def main(cases: Path, recorded: Path | None = None) -> None:
    best = read_best(cases.read_text())
    summary = Summary(best)
    if peers := {side: solves for side, solves in best.items() if side not in OWN_HEADS}:
        summary.add_measured(peers)
    if recorded:
        summary.add_recorded(tomllib.loads(recorded.read_text()))
    print(summary)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
