"""Score a model, or a config with a checkpoint, on test data."""

import argparse
import json
import sys
from itertools import chain
from pathlib import Path
from typing import Any

from mmship.custom_imports import import_custom
from mmship.errors import UserError
from mmship.files import refuse_to_overwrite, replacing
from mmship.model_file import open_model
from mmship.project import TestRequest
from mmship_tools.command import Arguments, add_config_options, add_runtime_options, command, configure, project_of


def _test_model(args: argparse.Namespace, root: Path | None, show_dir: Path | None) -> tuple[dict[str, Any], str]:
    model_file = open_model(args.model)
    testing = project_of(model_file.task).testing
    refuse_to_overwrite(chain(model_file.files, chain.from_iterable(map(testing.data_files, args.data))), [args.out])
    return testing.test_model(
        TestRequest(args.model, root, args.device, args.runtime, args.all, show_dir, args.work_dir)
    )


def _test_checkpoint(args: argparse.Namespace, root: Path | None) -> tuple[dict[str, Any], str]:
    from mmengine.dist import is_main_process

    from mmship.training import run

    cfg, project = configure(args.model, args, [root] if root else [])
    dataset = cfg.test_dataloader.dataset
    roots = args.data or [Path(found) for found in (dataset.get("data_root"), *dataset.get("more_roots", ())) if found]
    data_files = chain.from_iterable(map(project.testing.data_files, roots))
    refuse_to_overwrite(chain([cfg.filename, args.checkpoint], data_files), [args.out])
    scores = run.test(cfg, project, args.checkpoint)
    return scores, project.testing.format_scores(scores) if is_main_process() else ""


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship test", description=__doc__)
    parser.add_argument("model", metavar="MODEL|CONFIG", help="a name, model file, work or export directory")
    parser.add_argument("checkpoint", nargs="?", help="the weights, if the first argument is a config")
    parser.add_argument("--out", type=Path, help="also write the scores to this JSON file")
    parser.add_argument("--all", action="store_true", help="score a detector on every image of a set that it never saw")
    parser.add_argument("--show-dir", type=Path, help="draw the worst misses and false alarms here")
    add_config_options(parser)
    add_runtime_options(parser)
    args = parser.parse_args(argv)
    if args.checkpoint and (args.all or args.show_dir):
        raise UserError("--all and --show-dir are for a MODEL, not for a config with a checkpoint")
    import_custom(args.custom_imports)

    by_set, several = {}, len(args.data) > 1
    for number, root in enumerate(args.data or [None], 1):
        show_dir = args.show_dir / f"{number}-{root.resolve().name}" if several and args.show_dir else args.show_dir
        scores, text = _test_checkpoint(args, root) if args.checkpoint else _test_model(args, root, show_dir)
        by_set[str(root)] = scores
        print(f"{root}\n{text}\n" if several else text)
    if args.out:
        with replacing(args.out) as scratch:
            scratch.write_text(json.dumps(by_set if several else scores, indent=1) + "\n")


if __name__ == "__main__":
    sys.exit(main())
