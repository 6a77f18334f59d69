"""Export with a deploy config of your choice. It takes the arguments of MMDeploy's script of this name."""

import argparse
import sys
import tempfile
from pathlib import Path

from mmship.custom_imports import import_custom
from mmship.model_file import open_model
from mmship_tools.command import Arguments, command, project_of_config
from mmship_tools.export import add_export_options, export


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship deploy", description=__doc__)
    parser.add_argument("deploy_config", help="a file, or a name from configs/deploy such as detection_onnx")
    parser.add_argument("model", metavar="MODEL|CONFIG", help="a name, model file or work directory")
    parser.add_argument("checkpoint", nargs="?", help="the weights, if the argument before is a config")
    parser.add_argument("image", nargs="?", type=Path, help="the same as --data")
    parser.add_argument("--work-dir", required=True, type=Path, help="a new folder")
    add_export_options(parser)
    args = parser.parse_args(argv)
    import_custom(args.custom_imports)
    with tempfile.TemporaryDirectory() as scratch:
        if args.checkpoint:
            from mmship.openmmlab.checkpoints import read_checkpoint
            from mmship.training.configs import load_config
            from mmship.training.packaging import package

            cfg = load_config(args.model)
            model_file = package(cfg, project_of_config(cfg), read_checkpoint(args.checkpoint), Path(scratch))
        else:
            model_file = open_model(args.model)
        export(model_file, args.deploy_config, args.data or args.image, args.work_dir, args.int8)


if __name__ == "__main__":
    sys.exit(main())
