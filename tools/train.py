"""Train a config and write its model file."""

import argparse
import sys

from mmship_tools.command import Arguments, add_budget_options, add_config_options, command, configure


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship train", description=__doc__)
    parser.add_argument("config", help="a config file, or the name of an installed one")
    add_config_options(parser)
    add_budget_options(parser)
    parser.add_argument(
        "--resume",
        nargs="?",
        const="auto",
        metavar="CHECKPOINT",
        help="continue from the latest checkpoint, or this one",
    )
    parser.add_argument("--amp", action="store_true", help="train in mixed precision")
    parser.add_argument("--from-scratch", action="store_true", help="load no pre-trained weights")
    parser.add_argument("--auto-scale-lr", action="store_true", help="scale the learning rate with the batch")
    args = parser.parse_args(argv)

    from mmship.training import run

    cfg, project = configure(args.config, args, args.data)
    if args.from_scratch:
        run.start_from_scratch(cfg)
    if args.amp:
        run.use_mixed_precision(cfg)
    run.fit_into_budget(cfg, args.minutes, args.steps)
    if args.auto_scale_lr:
        base = cfg.get("auto_scale_lr", {}).get("base_batch_size", cfg.train_dataloader.batch_size)
        cfg.auto_scale_lr = dict(enable=True, base_batch_size=base)
    print(f"Wrote {run.train(cfg, project, args.resume)}")


if __name__ == "__main__":
    sys.exit(main())
