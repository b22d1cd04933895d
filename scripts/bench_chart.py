"""Draws transfer rate against size from a report of `bench --json --baseline`.

Usage: bench_chart.py REPORT.json CHART.png      (needs matplotlib)
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure


def main(report_path: str, chart_path: str) -> None:
    report = json.loads(Path(report_path).read_bytes())
    rows = {row["name"]: row for row in report["rows"]}

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    figure.suptitle(report["device"], parse_math=False)
    for column, direction in enumerate(["upload", "download"]):
        prefix = f"sweep_{direction}_"
        sweep = {int(name[len(prefix) :]): rows[name] for name in rows if name.startswith(prefix)}
        axes = figure.add_subplot(1, 2, column + 1)
        for key, label in [("value", "cuferry"), ("baseline", "cudaMemcpy")]:
            # The sweep's figures are microseconds.
            rates = [size / row[key] / 1e3 for size, row in sweep.items()]
            axes.plot(list(sweep), rates, marker=".", label=label)
        pinned = rows[f"pinned_{direction}"]["value"]
        axes.axhline(pinned, color="grey", linestyle="--", label="pinned, 1 GiB")
        axes.set_xscale("log", base=2)
        axes.set_xticks([4, 2**10, 2**20, 2**30], ["4 B", "1 KiB", "1 MiB", "1 GiB"])
        axes.set(title=f"{direction.capitalize()} of ordinary memory", ylabel="GB/s")
        axes.legend(loc="center left")
    figure.savefig(chart_path, dpi=110)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
