"""Run the shipped models on a simulated SAR scene and simulated laser scans."""

import argparse
import sys
from pathlib import Path
from types import ModuleType

from mmship.tables import write_table
from mmship_tools import classify, detect
from mmship_tools.command import Arguments, command


def _run(tool: ModuleType, *arguments: object) -> None:
    print(f"$ mmship {tool.__name__.rpartition('.')[2]}", *arguments, flush=True)
    tool.main.__wrapped__([str(argument) for argument in arguments])


def _ships(out: Path) -> None:
    from swintfrm.data.simulate import simulate_scene
    from swintfrm.results.drawing import save_picture

    image, ships = simulate_scene()
    scene, table = out / "simulated_scene.png", out / "simulated_ships.csv"
    save_picture(image, scene)
    print(f"A simulated SAR scene with {len(ships)} ships:")
    _run(detect, scene, "--out", table, "--show-dir", out)
    print(table.read_text("utf-8"))


def _boats(out: Path) -> None:
    import numpy as np

    from empvit.contours.recipe import Recipe
    from empvit.pictures.stages import save_scan_picture
    from empvit.simulator.hulls import HULLS, hull_outline
    from empvit.simulator.scanner import views_around
    from empvit.tracking.boats import still_boat
    from empvit.tracking.site import Site

    rng = np.random.default_rng(0)
    boats, table = out / "simulated_boats", out / "simulated_boats.csv"
    for kind in HULLS:
        views = views_around(hull_outline(kind, rng), 4, rng)
        for number, scan in enumerate(views, 1):
            write_table(boats / kind / "boat1" / f"view{number}.csv", ("x_m", "y_m"), scan.points.round(4).tolist())
    scan = max(views, key=lambda view: len(view.points))
    boat = still_boat(scan, Site(), Recipe.gap)
    save_scan_picture(scan, boat, f"A simulated {kind} boat", out / "simulated_scan_stages.png")
    print(f"Simulated laser scans of {len(HULLS)} boats, each from four sides:")
    _run(classify, boats, "--model", "empvit-base_simulated", "--out", table)
    print(table.read_text("utf-8"))


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship demo", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("demo_output"), help="default: demo_output")
    out = parser.parse_args(argv).out
    _ships(out)
    _boats(out)
    print(f"The pictures and tables are in {out}")


if __name__ == "__main__":
    sys.exit(main())
