"""Report what a labelled SAR data set holds and what is wrong with it, and draw a contact sheet."""

import argparse
import sys
from pathlib import Path

from mmship.errors import UserError
from mmship.files import refuse_to_overwrite
from mmship_tools.command import Arguments, add_data_option, command


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship check", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="DATA_DIR", help="the same as --data")
    add_data_option(parser)
    parser.add_argument("--out", type=Path, default=Path("contact_sheet.png"), help="default: contact_sheet.png")
    args = parser.parse_args(argv)
    if not (roots := [*args.folders, *args.data]):
        parser.error("give a data set's folder")
    if args.out.suffix.lower() != ".png":
        raise UserError(f"{args.out}: the contact sheet's name must end in .png")

    from swintfrm.data.audit import Audit
    from swintfrm.data.layouts import find_layout
    from swintfrm.results.drawing import save_picture

    sheets = [args.out, *(args.out.with_stem(f"{args.out.stem}-{number}") for number in range(2, len(roots) + 1))]
    refuse_to_overwrite((file for root in roots for file in find_layout(root).files()), sheets)
    errors = []
    for root, sheet in zip(roots, sheets, strict=True):
        audit = Audit(root)
        errors += audit.errors
        print(*audit.summary(), *(f"note: {x}" for x in audit.notes), *(f"error: {x}" for x in audit.errors), sep="\n")
        if audit.labels:
            save_picture(audit.contact_sheet(), sheet)
            print(f"Wrote {sheet}")
    if errors:
        raise UserError(f"{len(errors)} errors would stop training; the first is {errors[0]}")


if __name__ == "__main__":
    sys.exit(main())
