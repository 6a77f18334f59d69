"""Rewrites the docs' tables and the configs' metafile.yml from the stored results. --check only compares."""

import csv
import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from mmship.benchmark.typeset import markdown_table
from swintfrm import DEFAULT_MODEL

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks/results"
# Middlehurst, Schaefer and Bagnall, "Bake off redux": 1NN-DTW and MiniRocket on the default splits.
PUBLISHED = {"ArrowHead": (70.3, 86.3), "Car": (73.3, 91.7), "OSULeaf": (59.1, 95.9), "SwedishLeaf": (79.2, 96.2)}


def stored(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text())


def benchmark_rows(name: str) -> list[dict[str, Any]]:
    """A results.csv of `mmship benchmark`."""
    rows = csv.DictReader((RESULTS / f"{name}.csv").read_text().splitlines())
    text = ("config", "status", "start", "steps")
    return [{key: cell if key in text else float(cell) for key, cell in row.items() if cell} for row in rows]


def table(titles: str, rows: Iterable[Iterable[Any]]) -> str:
    lines = [titles.split("|"), ["---"] * len(titles.split("|")), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def per_cent(value: float) -> str:
    return f"{100 * value:.1f}"


def with_range(timed: dict[str, float], factor: float = 1, digits: int = 1) -> str:
    return "{:,.{d}f} ({:,.{d}f} to {:,.{d}f})".format(
        *(factor * timed[key] for key in ("median", "low", "high")), d=digits
    )


def detector_tables() -> dict[str, str]:
    found = stored("detector_accuracy")
    sea, sizes, training = (found[key] for key in ("empty_sea", "measurements", "training"))

    def scores(part: dict[str, Any]) -> list[str]:
        intervals = [
            "{} ({} to {})".format(*map(per_cent, (part[x], *part[f"{x}_interval"]))) for x in ("ap50", "ap50_95")
        ]
        return [*(per_cent(part[key]) for key in ("precision", "recall", "f1")), *intervals]

    return {
        "ssdd": table(
            "SSDD test|Precision|Recall|F1|AP50|AP50:95", ([name, *scores(x)] for name, x in found["ssdd"].items())
        )
        + f"\nIts second stage of training took {training['steps']:,} steps. Its threshold is {found['threshold']}.\n",
        "degraded": table(
            "Change to SSDD test|F1|AP50|AP50:95",
            ([name, *(per_cent(x[key]) for key in ("f1", "ap50", "ap50_95"))] for name, x in found["degraded"].items()),
        )
        + f"\nOn {sea['images']} images of simulated empty sea it makes {sea['detections']} detections.\n",
        "measurements": "Against SSDD's rotated boxes, "
        f"for the {sizes['ships']} test ships over 20 px that were found, "
        f"the median length error is {per_cent(sizes['length_error'])}% and the median heading error "
        f"{sizes['heading_error']:.1f} degrees.\n",
        "exports": table("Runtime|AP50:95", ([name, f"{100 * value:.2f}"] for name, value in found["exports"].items())),
    }


def other_radar_tables() -> dict[str, str]:
    models, rows = stored("other_radars")["models"], []
    for model, found in models.items():
        for name, x in found["sets"].items():
            scores = (per_cent(x[key]) for key in ("precision", "recall", "ap50", "ap50_95"))
            rows.append([model, name, x["ships"], *scores])
        chips = found["opensarship"]
        rows.append([model, "OpenSARShip", chips["ships"], "-", per_cent(chips["found"] / chips["ships"]), "-", "-"])
    sizes, bands = (models[DEFAULT_MODEL]["opensarship"][key] for key in ("sizes", "polarisations"))
    return {
        "other_radars": table("Model|Data|Ships|Precision|Recall|AP50|AP50:95", rows)
        + f"\nIn the {bands['chips']} chips with two polarisations, the default detector finds {bands['VV']} ships "
        f"in VV alone, {bands['VH']} in VH alone, and {bands['both']} in both together.\n",
        "sizes": table(
            "OpenSARShip against AIS|Ships|Mean error (m)|Bias (m)",
            (
                [name, sizes[f"{key}_ships"], f"{sizes[f'{key}_error']:.1f}", f"{sizes[f'{key}_bias']:+.1f}"]
                for name, key in (("Length", "length_m"), ("Width", "width_m"))
            ),
        ),
    }


def lead_over_peers(seconds: dict[str, dict[str, float]]) -> float:
    """How many times as fast as the fastest peer we are."""
    return min(x["median"] for name, x in seconds.items() if name.startswith("yolo")) / seconds["shipnet-n"]["median"]


def speed_tables() -> dict[str, str]:
    speed, scene, laser = (stored(name) for name in ("detector_speed", "scene_speed", "laser_speed"))
    small, shares = speed["small"]["seconds"], speed["training"]
    commands = speed["commands"]["seconds"] | laser["commands"]["seconds"]
    return {
        "small_speed": table(
            "Call|Detector|ms for an image|Times ours",
            (
                [
                    title,
                    name,
                    with_range(x, 1000 / speed["small"]["images"]),
                    f"{x['median'] / small[call]['shipnet-n']['median']:.1f}",
                ]
                for call, title in (("one_by_one", "one call"), ("in_bulk", "bulk"))
                for name, x in small[call].items()
            ),
        ),
        "large_speed": table(
            "Forward at 640 px|ms", ([name, with_range(x, 1000, 0)] for name, x in speed["large"]["seconds"].items())
        ),
        "commands": table("Command|Seconds", ([name, with_range(x, digits=2)] for name, x in commands.items()))
        + f"\nIn a training step of `shipnet-n_ssdd`, "
        f"the loader takes {per_cent(shares['loader'])}%, and assignment with "
        f"the loss {per_cent(shares['assignment and loss'])}%.\n",
        "scene": table(
            f"Scene|Seconds|Peak MB|Found of {scene['ships']}|Reported",
            (
                [name, with_range(scene["seconds"][name]) if name in scene["seconds"] else "-"]
                + [round(scene[key][name]) if name in scene[key] else "-" for key in ("peak_mb", "found", "reported")]
                for name in scene["seconds"] | scene["found"]
            ),
        ),
        "laser_speed": table(
            "Step|Way|Per second",
            (
                [step, name, with_range(x, digits=0)]
                for step, ways in laser["per_second"].items()
                for name, x in ways.items()
            ),
        ),
    }


def classifier_tables() -> dict[str, str]:
    found = stored("laser_accuracy")
    simulated = found["simulated"]
    ucr: dict[str, tuple[float, ...]] = {
        name: (100 * run["accuracy"], *PUBLISHED[name]) for name, run in found["ucr"].items()
    }
    ucr["Mean"] = tuple(sum(column) / len(ucr) for column in zip(*ucr.values(), strict=True))
    return {
        "simulated": table(
            "Test|Count|EMPViT-Base|Called unknown|Nearest neighbour",
            (
                [name, x["count"], *(per_cent(x[key]) for key in ("empvit", "unknown", "nearest_neighbour"))]
                for name, x in simulated["accuracy"].items()
            ),
        )
        + f"\nOf simulated things that are not boats, seen from one side, "
        f"{per_cent(simulated['clutter_rejected'])}% get no "
        f"boat class. The model trained for {simulated['steps']:,} steps.\n",
        "ucr": table(
            "Set|Steps|EMPViT-Base + series|1NN-DTW (published)|MiniRocket (published)",
            (
                [name, found["ucr"].get(name, {}).get("steps", ""), *(f"{x:.1f}" for x in row)]
                for name, row in ucr.items()
            ),
        ),
    }


def passing_tables() -> dict[str, str]:
    names, classes = stored("passing_names"), stored("passing_classes")
    counts, strangers = names["counts"], ("larger boats", "kayaks", "clutter")
    return {
        "passing_names": table(
            f"Way|Right, of {counts['known']} boats|Of them, unknown|"
            + "".join(f"Unknown, of {counts[group]} {group}|" for group in strangers)
            + "CPU ms",
            (
                [
                    name,
                    per_cent(x["accuracy"]),
                    *(per_cent(x["unknown"][group]) for group in ("known", *strangers)),
                    round(x["cpu_ms"]),
                ]
                for name, x in names["ways"].items()
            ),
        )
        + f"\nMeasured on: {names['machine']}.\n",
        "passing_classes": table(
            f"Start|Clips in a class|Right, of {classes['tested']} boats|Of them, unknown|"
            f"Unknown, of {classes['strangers']} other things",
            (
                [x["start"], x["clips"], *(per_cent(x[key]) for key in ("accuracy", "unknown", "strangers_unknown"))]
                for x in classes["runs"]
            ),
        )
        + f"\nEach run took {classes['steps']} steps. Measured on: {classes['machine']}.\n",
    }


def comparison_tables() -> dict[str, str]:
    return {
        "costs": markdown_table(benchmark_rows("costs")),
        "cpu_detectors": markdown_table(
            benchmark_rows("cpu_detectors"),
            ("config", "steps", "f1", "ap50", "ap50_95", "ap50_95_gap", "params_m", "gflops"),
        ),
        "cpu_baselines": markdown_table(
            benchmark_rows("cpu_baselines"),
            ("config", "steps", "minutes", "f1", "ap50", "ap50_95", "params_m", "gflops"),
        ),
        "cpu_classifiers": markdown_table(
            benchmark_rows("cpu_classifiers"), ("config", "steps", "accuracy", "accuracy_gap", "macro_f1", "params_m")
        ),
        "fine_tuning": markdown_table(
            benchmark_rows("fine_tuning"), ("config", "steps", "ap50", "ap50_95", "ap50_95_gap")
        ),
        "time_to_accuracy": table(
            "Model|Minutes|Trained for|AP50|AP50:95",
            (
                [name, f"{x['minutes']:.1f}", f"{x[unit]:,} {unit}", per_cent(x["ap50"]), per_cent(x["ap50_95"])]
                for name, unit, first in (("shipnet-n", "steps", 0), ("YOLO11n", "epochs", -1))
                for x in stored("time_to_accuracy")["curves"][name][first:]
            ),
        ),
        "overfit": table(
            "Config|Steps|AP50",
            ([name, x["steps"], per_cent(x["ap50"])] for name, x in stored("overfit")["configs"].items()),
        ),
    }


def harbour_tables() -> dict[str, str]:
    accuracy, speed = stored("harbour_accuracy"), stored("harbour_speed")
    shares = ("right_share", "invented_share", "median_length_error", "median_speed_error")
    return {
        "harbour_accuracy": table(
            "Scans a second|Site|Simulated boats|One row, right way|Rows invented|Length error|Speed error",
            (
                [rate.removesuffix(" Hz"), site, x["boats"], *(per_cent(x[share]) for share in shares)]
                for rate, sites in accuracy["accuracy"].items()
                for site, x in sites.items()
            ),
        ),
        "harbour_speed": table(
            "Simulated log|Minutes|Boats|Rows|Seconds|Times real time|Peak MB",
            (
                [
                    name,
                    round(x["log_seconds"] / 60),
                    x["boats"],
                    x["rows"],
                    with_range(x["seconds"]),
                    round(x["times_real_time"]["median"]),
                    round(x["peak_mb"]),
                ]
                for name, x in speed["commands"].items()
            ),
        )
        + f"\nMeasured on: {speed['machine']}.\n",
    }


def headlines() -> str:
    ssdd, small = stored("detector_accuracy")["ssdd"]["all"], stored("detector_speed")["small"]
    scene, laser = stored("scene_speed"), stored("laser_accuracy")
    others = stored("other_radars")["models"][DEFAULT_MODEL]
    one_call, bulk = small["seconds"]["one_by_one"], small["seconds"]["in_bulk"]
    hrsid, crowds, chips = others["sets"]["HRSID"], others["sets"]["HRSID crowds"], others["opensarship"]
    all_round, single = (per_cent(result["empvit"]) for result in laser["simulated"]["accuracy"].values())
    ucr = [run["accuracy"] for run in laser["ucr"].values()]
    days = [day for sites in stored("harbour_accuracy")["accuracy"].values() for day in sites.values()]
    curves = stored("time_to_accuracy")["curves"]
    goal = curves["YOLO11n"][-1]
    passing = next(x for x in curves["shipnet-n"] if all(x[key] >= goal[key] for key in ("ap50", "ap50_95")))
    rows = {
        "Default detector, SSDD test": f"AP50 {per_cent(ssdd['ap50'])}, AP50:95 {per_cent(ssdd['ap50_95'])}",
        "HRSID, never trained on (validation)": f"AP50 {per_cent(hrsid['ap50'])}, "
        f"precision {per_cent(hrsid['precision'])}, recall {per_cent(hrsid['recall'])} "
        f"({per_cent(crowds['recall'])} in crowds)",
        "Sentinel-1 ships in OpenSARShip (validation)": f"{per_cent(chips['found'] / chips['ships'])}% found, "
        f"with a mean length error of {chips['sizes']['length_m_error']:.0f} m",
        "File to boxes, against YOLO11n and YOLO26n in INT8": f"{lead_over_peers(one_call):.1f} times as fast "
        f"in one call, and {lead_over_peers(bulk):.1f} times in bulk "
        f"({small['images'] / bulk['shipnet-n']['median']:.0f} images a second)",
        "Training from scratch": f"{passing['minutes']:.1f} minutes to pass what YOLO11n reaches in "
        f"{goal['minutes']:.0f}",
        "A generated 25,000 x 16,700 scene": f"{scene['seconds']['whole']['median']:.1f} s, "
        f"{scene['peak_mb']['whole']:.0f} MB",
        "**Simulated** boats": f"{all_round}% from all round, {single}% from one side",
        "**Simulated** harbours": f"{per_cent(min(day['right_share'] for day in days))}% of boats or more get one row",
        "Four real UCR outline sets": f"{per_cent(sum(ucr) / len(ucr))}% on average",
    }
    return table("Measured on 2 CPU cores|", rows.items())


def metafile(project: str, collection: str) -> str:
    scores = stored("other_radars")["models"]["shipnet-n_ssdd"]["sets"]["SSDD test"]
    models = []
    for row in benchmark_rows("costs"):
        if (ROOT / (config := f"configs/{project}/{row['config']}.py")).exists():
            size = {"Parameters": round(row["params_m"] * 1e6), "FLOPs": round(row["gflops"] * 1e9)}
            models.append({"Name": row["config"], "In Collection": collection, "Config": config, "Metadata": size})
        if project == "swintfrm" and row["config"] == "shipnet-n_ssdd":
            metrics = {"box AP": round(100 * scores["ap50_95"], 1), "box AP50": round(100 * scores["ap50"], 1)}
            models[-1]["Results"] = [{"Task": "Object Detection", "Dataset": "SSDD", "Metrics": metrics}]
            models[-1]["Weights"] = "projects/swintfrm/weights/shipnet-n_ssdd.safetensors"
    content = {"Collections": [{"Name": collection, "README": f"projects/{project}/README.md"}], "Models": models}
    return "# Written by benchmarks/make_tables.py.\n" + yaml.safe_dump(content, sort_keys=False)


def main() -> None:
    tables = {"headlines": headlines()} | other_radar_tables() | detector_tables() | speed_tables()
    tables |= classifier_tables() | passing_tables() | harbour_tables() | comparison_tables()
    texts = {
        ROOT / f"configs/{project}/metafile.yml": metafile(project, collection)
        for project, collection in (("swintfrm", "SwinT-FRM-ShipNet"), ("empvit", "EMPViT"))
    }
    for page in (ROOT / "README.md", ROOT / "docs/benchmarks.md"):
        marked = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
        texts[page] = marked.sub(lambda found: f"{found[1]}{tables[found[2]]}\n{found[3]}", page.read_text("utf-8"))
    for path, text in texts.items():
        if "--check" not in sys.argv:
            path.write_text(text, "utf-8")
        elif path.read_text("utf-8") != text:
            sys.exit(f"{path} is out of date; run benchmarks/make_tables.py")


if __name__ == "__main__":
    main()
