"""Report what a labelled SAR data set holds and what is wrong with it, and draw a contact sheet."""

import argparse
import sys
from pathlib import Path

from mmship.errors import UserError
from mmship.files import refuse_to_overwrite
from mmship_tools.command import Arguments, command


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship check", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--out", type=Path, default=Path("contact_sheet.png"), help="default: contact_sheet.png")
    args = parser.parse_args(argv)
    if args.out.suffix.lower() != ".png":
        raise UserError(f"{args.out}: the contact sheet's name must end in .png")

    from swintfrm.data.audit import Audit
    from swintfrm.data.layouts import find_layout
    from swintfrm.drawing import save_picture

    refuse_to_overwrite(find_layout(args.data).files(), [args.out])
    audit = Audit(args.data)
    print(
        *audit.summary(),
        *(f"note: {x}" for x in audit.notes),
        *(f"error: {x}" for x in audit.errors),
        sep="\n",
    )
    if audit.labels:
        save_picture(audit.contact_sheet(), args.out)
        print(f"Wrote {args.out}")
    if audit.errors:
        raise UserError(f"{args.data}: {len(audit.errors)} errors would stop training; the first is {audit.errors[0]}")


if __name__ == "__main__":
    sys.exit(main())
