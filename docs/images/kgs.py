"""Draws kgs.png. It needs Matplotlib and VTK.

python3 docs/images/kgs.py BUILD
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
from fields import Fields, run

OPTIONS = "-case collision -n 256 -dt 0.01 -t_end 2.25 -output_every 75"

with TemporaryDirectory() as folder:
    run(sys.argv[1], "slant-kgs", *OPTIONS.split(), "-output", Path(folder, "frame.vtr"))
    frames = [Fields(path) for path in sorted(Path(folder).glob("frame_*.vtr"))]

figure, rows = plt.subplots(2, len(frames), figsize=(10, 4), sharex=True, sharey=True, layout="constrained")
styles = [("density", "|ψ|²", "inferno", 0), ("phi", "φ", "RdBu_r", -1)]
for row, (name, label, colours, least) in zip(rows, styles, strict=True):
    for axes, frame in zip(row, frames, strict=True):
        values = frame.at_points(name)[0]
        image = axes.pcolormesh(frame.x, frame.y, values, cmap=colours, vmin=least, vmax=1)
        axes.set(aspect="equal", xlim=(-6, 6), ylim=(-4.5, 4.5))
    figure.colorbar(image, ax=row, label=label)
    row[0].set_ylabel("y")
for top, bottom, frame in zip(*rows, frames, strict=True):
    top.set_title(f"t = {frame.time:g}")
    bottom.set_xlabel("x")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100)
