"""Score a model, or a config with a checkpoint, on test data."""

import argparse
import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from mmship.errors import UserError
from mmship.files import refuse_to_overwrite, replacing
from mmship.model_file import open_model
from mmship_tools.command import Arguments, add_config_options, add_runtime_options, command, configure


def _data_files(task: str, root: Path | None) -> Iterator[Path]:
    if root is None:
        return
    if task == "detection":
        from swintfrm.data.layouts import find_layout

        yield from find_layout(root).files()
    else:
        from empvit.data.boats import files_below

        yield from files_below(root)


def _protect_inputs(args: argparse.Namespace, *more_outputs: Path) -> None:
    model_file = open_model(args.model)
    refuse_to_overwrite(chain(model_file.files, _data_files(model_file.task, args.data)), [args.out, *more_outputs])


def _test_detector(args: argparse.Namespace) -> dict[str, Any]:
    from swintfrm.evaluate import evaluate_model, format_scores
    from swintfrm.inferencer import ShipInferencer

    _protect_inputs(args)
    scores = evaluate_model(
        ShipInferencer(args.model, args.device, args.runtime), args.data, "all" if args.all else "test"
    )
    print(format_scores(scores))
    return scores


def _test_classifier(args: argparse.Namespace) -> dict[str, Any]:
    from empvit.evaluate import evaluate_model
    from empvit.inferencer import BoatInferencer
    from empvit.pictures import save_confusion_picture

    model = Path(args.model)
    picture = (args.work_dir or (model if model.is_dir() else Path("work_dirs", model.stem))) / "confusion.png"
    _protect_inputs(args, picture)
    results = evaluate_model(BoatInferencer(args.model, None, args.device, args.runtime), args.data)
    print("\n\n".join(confusion.table(title) for title, confusion in results.items()))
    save_confusion_picture(results, picture)
    print(f"Wrote {picture}")
    return {title: {"accuracy": found.accuracy, "macro_f1": found.macro_f1} for title, found in results.items()}


def _test_checkpoint(args: argparse.Namespace) -> dict[str, Any]:
    from mmengine.dist import is_main_process

    from mmship.model_file import SUFFIX
    from mmship.training import run
    from swintfrm.evaluate import format_scores

    cfg, task = configure(args.model, args)
    checkpoint, metric = args.checkpoint, cfg.test_evaluator
    if Path(checkpoint).suffix == SUFFIX or (not Path(checkpoint).is_file() and "://" not in checkpoint):
        model_file = open_model(checkpoint)
        checkpoint = str(model_file.path)
        if isinstance(metric, dict) and metric["type"] == "ShipMetric":
            metric["threshold"] = model_file.threshold
    root = cfg.test_dataloader.dataset.get("data_root")
    refuse_to_overwrite(chain([cfg.filename, checkpoint], _data_files(task.name, root and Path(root))), [args.out])
    if isinstance(metric, dict) and metric["type"] == "BoatMetric":
        metric["picture"] = str(run.default_work_dir(cfg) / "confusion.png")
    scores = {name.rpartition("/")[2]: value for name, value in run.test(cfg, checkpoint).items()}
    if "ap50_95" in scores and is_main_process():
        print(format_scores(scores))
    return scores


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship test", description=__doc__)
    parser.add_argument("model", metavar="MODEL|CONFIG", help="a name, model file, work or export directory")
    parser.add_argument("checkpoint", nargs="?", help="the weights, if the first argument is a config")
    parser.add_argument("--out", type=Path, help="also write the scores to this JSON file")
    parser.add_argument("--all", action="store_true", help="score a detector on every image of a set that it never saw")
    add_config_options(parser)
    add_runtime_options(parser)
    args = parser.parse_args(argv)

    if args.all and (args.checkpoint or open_model(args.model).task != "detection"):
        raise UserError("--all is for a detector given as a MODEL")
    if args.checkpoint:
        scores = _test_checkpoint(args)
    else:
        scores = (_test_detector if open_model(args.model).task == "detection" else _test_classifier)(args)
    if args.out:
        with replacing(args.out) as scratch:
            scratch.write_text(json.dumps(scores, indent=1) + "\n")


if __name__ == "__main__":
    sys.exit(main())
