"""Draw a detector's feature maps over an image."""

import argparse
import sys
from pathlib import Path

from mmship.custom_imports import import_custom
from mmship.model_file import open_model
from mmship_tools.command import Arguments, add_custom_imports_option, command
from swintfrm import DEFAULT_MODEL


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship features", description=__doc__)
    parser.add_argument("image", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name, model file or work directory")
    parser.add_argument("--out", type=Path, default=Path("features.png"), help="default: features.png")
    add_custom_imports_option(parser)
    args = parser.parse_args(argv)
    import_custom(args.custom_imports)

    from swintfrm.plugin.feature_maps import save_feature_maps

    save_feature_maps(open_model(args.model, "detection"), args.image, args.out)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    sys.exit(main())
