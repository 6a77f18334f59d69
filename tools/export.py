"""Export a model through MMDeploy, and check the export against PyTorch."""

import argparse
import contextlib
import io
import sys
import warnings
from pathlib import Path

from mmship.custom_imports import import_custom
from mmship.errors import UserError
from mmship.model_file import ModelFile, open_model
from mmship_tools.command import Arguments, add_custom_imports_option, command, project_of


def add_export_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--int8", action="store_true", help="quantise an OpenVINO export, calibrated on --data")
    parser.add_argument("--data", type=Path, help="your images or scans, to compare on (default: simulated ones)")
    add_custom_imports_option(parser)


def export(model_file: ModelFile, deploy_config: str, data: Path | None, out: Path, int8: bool) -> None:
    if model_file.is_export:
        raise UserError(f"{model_file.path}: is an export already; give the model file")
    if int8 and data is None:
        raise UserError("--int8 needs --data, to calibrate on")

    from mmship.export.run import export_model
    from mmship.openmmlab.mmdeploy import require_mmdeploy
    from mmship.training.configs import load_config

    require_mmdeploy()
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        task = project_of(model_file.task).exporting.export_task(model_file, data)
        report = export_model(model_file, load_config(deploy_config), task, out, int8)
    print(f"Wrote {out}: {report}")


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship export", description=__doc__)
    parser.add_argument("model", metavar="MODEL", help="a shipped model's name, a model file or a work directory")
    parser.add_argument("--to", required=True, choices=["onnx", "openvino"])
    parser.add_argument("--out", required=True, type=Path, help="a new folder")
    add_export_options(parser)
    args = parser.parse_args(argv)
    import_custom(args.custom_imports)
    model_file = open_model(args.model)
    export(model_file, f"{model_file.task}_{args.to}", args.data, args.out, args.int8)


if __name__ == "__main__":
    sys.exit(main())
