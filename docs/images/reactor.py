"""Draws reactor.png. It needs Matplotlib and VTK.

python3 docs/images/reactor.py BUILD
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from fields import Fields, run

DECK = Path(__file__).resolve().parents[2] / "examples/reactor/iaea3d.toml"
HEIGHT, NORTH = 190, 130  # of the two cuts, in cm; the second goes through a partly inserted rod

with TemporaryDirectory() as folder:
    path = Path(folder, "core.vtr")
    run(sys.argv[1], "slant-reactor", "-deck", DECK, "-output", path)
    core = Fields(path)

outside = core.in_cells("material") == 0
layer, row = int(np.searchsorted(core.z, HEIGHT)), int(np.searchsorted(core.y, NORTH))
figure, panels = plt.subplots(1, 3, figsize=(10, 3.6), width_ratios=[1, 1, 0.6], layout="constrained")
cuts: list[tuple[str, str, tuple[int | slice, int | slice], str, str]] = [
    ("power", f"Power at z = {HEIGHT} cm", (layer, slice(None)), "y", "inferno"),
    ("flux_2", f"Thermal flux at z = {HEIGHT} cm", (layer, slice(None)), "y", "viridis"),
    ("flux_2", f"and at y = {NORTH} cm", (slice(None), row), "z", "viridis"),
]
for axes, (name, title, cut, upwards, colours) in zip(panels, cuts, strict=True):
    values = np.where(outside, np.nan, core.in_cells(name))
    image = axes.pcolormesh(core.x, getattr(core, upwards), values[cut], cmap=colours, vmin=0)
    axes.set(aspect="equal", title=title, xlabel="x, cm", ylabel=f"{upwards}, cm")
    figure.colorbar(image, ax=axes, shrink=0.8)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100, bbox_inches="tight")
