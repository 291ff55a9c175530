"""A model, not a measurement, of slantcg with slantamg on a 7-point Laplacian with 128^3 points on each GPU.

python3 bench/weak_scaling.py            prints the model's table
python3 bench/weak_scaling.py BUILD N    compares its counts with those of PETSc's ex45 on N ranks of the host

docs/performance.md states the assumptions. N is a cube, since ex45 is isotropic only on one.
"""

import argparse
import math
import os
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

Place = tuple[int, ...]
Owner = Callable[[Place], int]
Messages = Counter[tuple[int, int]]  # the values that go from one rank to another

# Measured on one H100, in microseconds. A step is a few small kernels and one wait for them.
SIDE, SETUP, ITERATION, ITERATIONS, STEP = 128, 4700.0, 5800.0 / 13, 13, 36.2
# Counted on the host.
REDUCTIONS_OF_ITERATION, REDUCTIONS_OF_LEVEL_SETUP, MORE_ITERATIONS_AT_TWICE_THE_SIDE = 3, 43, 2
# As in src/pc/amg: the sizes that decide on gathering.
LEAST_SHARE, GATHERED_SHARE, COARSE_SIZE = 400, 2000, 200
# The exchanges of a visit's products: on the finest level, and on the others, which freeze their ghosts.
EXCHANGES_OF_FINEST, EXCHANGES_OF_COARSE = 4, 2


class Network(NamedTuple):
    """It is assumed, not measured. Times are in microseconds."""

    latency: float
    overhead: float  # of each message that a rank sends or receives
    bytes_per_microsecond: float

    def exchange(self, messages: Messages) -> float:
        """On the busiest rank."""
        busy: dict[int, float] = {}
        for ends, values in messages.items():
            for rank in ends:
                busy[rank] = busy.get(rank, 0) + self.overhead + 8 * values / self.bytes_per_microsecond
        return STEP + self.latency + max(busy.values()) if busy else 0

    def reduction(self, ranks: int) -> float:
        """By recursive doubling."""
        return math.log2(ranks) * (self.latency + 2 * self.overhead)


NETWORKS = Network(2, 0.5, 20e3), Network(10, 2, 5e3)


class Level(NamedTuple):
    halo: Messages  # of one product
    transfer: Messages  # of the restriction, and reversed of the prolongation


def places(sides: Place) -> Iterator[Place]:
    return product(*map(range, sides))


def natural(place: Place, sides: Place) -> int:
    return place[0] + sides[0] * (place[1] + sides[1] * place[2])


def rank_grid(ranks: int) -> Place:
    doublings = ranks.bit_length() - 1
    return tuple(2 ** ((doublings + axis) // 3) for axis in range(3))


def halo_of(sides: Place, owner: Owner, values_of_face: int = 1) -> Messages:
    messages: Messages = Counter()
    for place, axis in product(places(sides), range(3)):
        beyond = tuple(each + (k == axis) for k, each in enumerate(place))
        if beyond[axis] < sides[axis] and owner(place) != owner(beyond):
            messages[owner(place), owner(beyond)] += values_of_face
            messages[owner(beyond), owner(place)] += values_of_face
    return messages


def owner_of_boxes(boxes: Place, owner: Owner) -> Owner:
    """The rank of a box's first point or, if shares are gathered, that of its slab. No thick share has an odd cut."""
    maker = {box: owner(tuple(2 * each for each in box)) for box in places(boxes)}
    made = Counter(maker.values())
    if len(maker) >= 2 * GATHERED_SHARE and min(made.values()) >= LEAST_SHARE:
        return maker.__getitem__
    hosts: list[int] = []
    hosted = 0
    for rank in sorted(made):
        if hosted == 0 or min(hosted, len(maker) - len(hosts)) >= GATHERED_SHARE:
            host, hosted = rank, 0
        hosts += [host] * made[rank]
        hosted += made[rank]
    return lambda box: hosts[natural(box, boxes)]


def hierarchy(ranks: int, side: int) -> list[Level]:
    """The levels that are smoothed. Until the first is gathered, a brick's neighbours are those of its rank."""
    grid = rank_grid(ranks)
    levels = []
    while (side // 2) ** 3 >= max(LEAST_SHARE, 2 * GATHERED_SHARE / ranks):
        levels.append(Level(halo_of(grid, lambda rank: natural(rank, grid), side**2), Counter()))
        side //= 2

    sides = tuple(side * each for each in grid)
    owner: Owner = {place: natural(tuple(each // side for each in place), grid) for place in places(sides)}.__getitem__
    while math.prod(sides) > COARSE_SIZE:
        boxes = tuple(each // 2 for each in sides)
        coarse_owner = owner_of_boxes(boxes, owner)
        shares = {(owner(place), tuple(each // 2 for each in place)) for place in places(sides)}
        transfer = Counter((rank, coarse_owner(box)) for rank, box in shares if rank != coarse_owner(box))
        levels.append(Level(halo_of(sides, owner), transfer))
        sides, owner = boxes, coarse_owner
    return levels


def over_visit(levels: list[Level], cost: Callable[[Messages], float], exchanges: int = EXCHANGES_OF_COARSE) -> float:
    return sum(exchanges * cost(level.halo) + 2 * cost(level.transfer) for level in levels)


def over_iteration(levels: list[Level], cost: Callable[[Messages], float]) -> float:
    """The solver's product, and a cycle that visits level 1 twice. The second visit has a guess to multiply."""
    visits = over_visit(levels[:1], cost, EXCHANGES_OF_FINEST) + 2 * over_visit(levels[1:], cost)
    return cost(levels[0].halo) + cost(levels[1].halo) + visits


def print_model() -> None:
    print("| GPUs | Rows, millions | Iterations | Exchanges | Messages a GPU | Iteration, µs | Setup, ms | Total, ms |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    levels_alone = len(hierarchy(1, SIDE))
    for ranks in 1, 8, 64, 256, 1024:
        levels = hierarchy(ranks, SIDE)
        iterations = ITERATIONS + round(MORE_ITERATIONS_AT_TWICE_THE_SIDE * math.log2(ranks) / 3)
        more_kernels = (len(levels) - levels_alone) * STEP
        times = []
        for network in NETWORKS:
            reduction = STEP + network.reduction(ranks) if ranks > 1 else 0
            iteration = ITERATION + 2 * more_kernels + over_iteration(levels, network.exchange)
            iteration += REDUCTIONS_OF_ITERATION * reduction
            setup = SETUP * len(levels) / levels_alone + REDUCTIONS_OF_LEVEL_SETUP * len(levels) * reduction
            times.append((iteration, setup / 1e3, (setup + iterations * iteration) / 1e3))
        counts = (
            ranks,
            ranks * SIDE**3 / 1e6,
            iterations,
            over_iteration(levels, bool),
            over_iteration(levels, len) / ranks,
        )
        cells = [f"{count:,.0f}" for count in counts]
        cells += ["; ".join(f"{time:,.0f}" for time in by_network) for by_network in zip(*times, strict=True)]
        print("|", " | ".join(cells), "|")


def logged(build: Path, ranks: int, side: int, iterations: int) -> list[float]:
    """The messages and reductions of a whole run, and the reductions of its setup."""
    command = [*os.environ.get("MPIEXEC", "mpiexec").split(), "-n", str(ranks), str(build / "tutorials/ksp/ex45")]
    command += ["-dll_append", str(build / "lib/libslant.so")]
    options = "-device_enable none -log_view -ksp_type slantcg -pc_type slantamg -ksp_norm_type unpreconditioned"
    options += f" -ksp_rtol 0 -ksp_max_it {iterations} -dm_mat_type diaadaptive"
    for axis, count in zip("xyz", rank_grid(ranks), strict=True):
        options += f" -da_processors_{axis} {count} -da_grid_{axis} {count * side}"
    log = subprocess.run(command + options.split(), check=True, capture_output=True, text=True).stdout
    columns = {"MPI (?:Msg Count|Messages):": 3, "MPI Reductions:": 0, "PCSetUp ": 8}
    return [float(re.findall(f"^{name}(.*)", log, re.MULTILINE)[0].split()[column]) for name, column in columns.items()]


def print_counts(build: Path, ranks: int) -> None:
    side, iterations = 16, 4
    levels = hierarchy(ranks, side)
    shorter, longer = logged(build, ranks, side, 1), logged(build, ranks, side, 1 + iterations)
    for what, counted, modelled in (
        ("messages of an iteration", (longer[0] - shorter[0]) / iterations, over_iteration(levels, len)),
        ("reductions of an iteration", (longer[1] - shorter[1]) / iterations, REDUCTIONS_OF_ITERATION),
        ("reductions of the setup", longer[2], REDUCTIONS_OF_LEVEL_SETUP * len(levels)),
    ):
        print(f"{what}: {counted:.0f} counted, {modelled:.0f} in the model")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", nargs="?", type=Path, metavar="BUILD")
    parser.add_argument("ranks", nargs="?", type=int, metavar="N", default=8, choices=[8, 64, 512])
    arguments = parser.parse_args()
    if arguments.build:
        print_counts(arguments.build, arguments.ranks)
    else:
        print_model()
