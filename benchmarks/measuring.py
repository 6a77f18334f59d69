"""What the benchmark scripts share: interleaved timing, a peer in its own process, and stored results."""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mmship.runtimes.network import core_count

RESULTS = Path(__file__).with_name("results")
MMSHIP = (sys.executable, "-m", "mmship_tools.cli")


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds SSDD and the other data sets")
    return parser


def peer_parser(description: str | None) -> argparse.ArgumentParser:
    parser = data_parser(description)
    parser.add_argument("--peer-python", type=Path, required=True, help="the Python of the peers' environment")
    return parser


def spread(values: list[float]) -> dict[str, float]:
    low, median, high = np.percentile(values, [0, 50, 100]).tolist()
    return {"median": median, "low": low, "high": high}


def time_in_turns(
    runs: Mapping[str, Callable[[], Any]], rounds: int, warm_up: bool = True
) -> dict[str, dict[str, float]]:
    """Seconds for each run. Taking turns gives all of them the same share of the machine's moods."""
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for turn in range(rounds + warm_up):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            if turn >= warm_up:
                seconds[name].append(time.perf_counter() - start)
    return {name: spread(values) for name, values in seconds.items()}


def run_command(*arguments: object) -> float:
    """Run `mmship` in a new process, and give its peak memory in MB."""
    process = subprocess.Popen([*MMSHIP, *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak = 0.0
    while process.poll() is None:  # rusage would count this process's memory too
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = max([peak, *(int(line.split()[1]) / 1000 for line in lines if line.startswith("VmHWM"))])
        time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"mmship {arguments} failed")
    return peak


class Peer:
    """Ultralytics and SAHI, run by another environment's Python; see peer.py."""

    def __init__(self, python: Path, folder: Path) -> None:
        environment = os.environ | {
            "YOLO_OFFLINE": "true",
            "YOLO_AUTOINSTALL": "false",
            "YOLO_CONFIG_DIR": str(folder),
        }
        script = Path(__file__).with_name("peer.py").resolve()
        self.process = subprocess.Popen(
            [python, script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
            env=environment,
        )

    def __call__(self, *request: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def machine() -> str:
    processor = next((line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line), "")
    return f"{processor.partition(': ')[2] or platform.machine()}, {core_count()} cores"


def store(name: str, results: dict[str, Any]) -> None:
    text = json.dumps({"machine": machine(), **results}, indent=1)
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(
        json.dumps(json.loads(text, parse_float=lambda x: float(f"{float(x):.5g}")), indent=1) + "\n"
    )
    print(text)
