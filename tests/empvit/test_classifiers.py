import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from empvit import BoatInferencer
from empvit.data.boats import in_name_order, read_boats, simulated_boats
from empvit.data.datasets import UCRDataset, balance
from empvit.data.transforms import AugmentSeries
from empvit.data.ucr import read_ucr
from empvit.models.backbones import EMPViT, MPViT
from empvit.models.encoder import FactorisedAttention, RelativePosition
from mmship.model_file import open_model
from mmship.openmmlab.checkpoints import read_checkpoint
from mmship.tables import write_table

SHORT = [
    "--cfg-options",
    "train_cfg.max_epochs=4",
    "train_dataloader.dataset.epoch_size=128",
]


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def labels_in(text):
    return [row["label"] for row in csv.DictReader(text.splitlines())]


@pytest.fixture(scope="module")
def boat_set(tmp_path_factory):
    root = tmp_path_factory.mktemp("boats")
    for boat in simulated_boats("val", 20, seed=7):
        for number, (scan,) in enumerate(boat.views, 1):
            write_table(
                root / boat.name.removeprefix("simulated/") / f"{number}.csv",
                ("x_m", "y_m"),
                scan.points.tolist(),
            )
    return root


def test_sizes():
    assert count(MPViT("tiny")) + 217_000 == 5_843_736
    assert count(MPViT("small")) + 289_000 == 22_892_400
    sizes = [count(EMPViT(arch)) for arch in ("base", "base+", "base++")]
    assert sizes == sorted(set(sizes)) and sizes[-1] < count(MPViT("tiny"))
    assert count(EMPViT(second_local_conv=False)) < sizes[0] < count(EMPViT(single_path=False))


def test_multi_scale_outputs():
    shapes = [tuple(x.shape[1:]) for x in EMPViT(out_indices=range(4))(torch.rand(2, 3, 64, 96))]
    assert shapes == [(96, 16, 24), (176, 8, 12), (216, 4, 6), (216, 2, 3)]


def test_attention_equals_timms_coat():
    coat = pytest.importorskip("timm.models.coat")
    ours, position = FactorisedAttention(64), RelativePosition(64)
    theirs = coat.FactorAttnConvRelPosEnc(
        64, 8, qkv_bias=True, shared_crpe=coat.ConvRelPosEnc(8, 8, {3: 2, 5: 3, 7: 3})
    )
    for mine, other in zip([*ours.parameters(), *position.parameters()], theirs.parameters(), strict=True):
        other.data = mine.data
    # CoaT has a class token; a key far below the others takes it out of the softmax.
    theirs.qkv.register_forward_hook(
        lambda module, inputs, qkv: qkv.index_put(
            (torch.tensor(0), torch.tensor(0), torch.arange(64, 128)), torch.tensor(-1e4)
        )
    )
    x = torch.randn(1, 5, 7, 64)
    expected = theirs(torch.cat([torch.zeros(1, 1, 64), x.flatten(1, 2)], 1), (5, 7))[:, 1:]
    torch.testing.assert_close(ours(x, position).flatten(1, 2), expected, atol=1e-5, rtol=1e-4)


def test_the_split_is_3_1_1_by_boat_in_every_class(boat_set):
    parts = [read_boats(boat_set, split) for split in ("train", "val", "test")]
    assert [sum(boat.label == "pe" for boat in part) for part in parts] == [3, 1, 1]
    assert len({boat.name for part in parts for boat in part}) == 20


def test_balancing_and_view_order():
    balanced = balance([{"gt_label": label} for label in (0, 0, 0, 1)], 2)
    assert [sample["gt_label"] for sample in balanced] == [0, 0, 0, 1, 1, 1]
    assert in_name_order(["v10", "V2", "v1"]) == ["v1", "V2", "v10"]


def test_the_shipped_model_names_boats_and_rejects_clutter(mmship, boat_set):
    printed = mmship("classify", boat_set, "--model", "empvit-base_simulated")
    rows = list(csv.DictReader(printed.out.splitlines()))
    assert "simulated" in printed.err and sum(row["label"] == Path(row["source"]).parent.name for row in rows) >= 19
    inferencer = BoatInferencer("empvit-base_simulated")
    answers = [inferencer.views("", thing.views).label for thing in simulated_boats("test", 40, clutter=True)]
    assert sum(answer in ("unknown", "no_boat") for answer in answers) >= 38
    assert inferencer(np.random.default_rng(0).uniform(5, 50, (30, 2)))[0]["pred_class"] == "no_boat"


def test_three_points_are_an_error(mmship):
    Path("view.csv").write_text("x_m,y_m\n5,0\n5,1\n5,2\n")
    assert (
        "view.csv: has only 3 points"
        in mmship("classify", "view.csv", "--model", "empvit-base_simulated", status=2).err
    )


def test_training_on_boat_folders(mmship, boat_set):
    mmship("train", "empvit-base_boats", "--data", boat_set, "--work-dir", "run", *SHORT)
    mmship("test", "empvit-base_boats", "run/last.pth", "--data", boat_set, "--out", "runner.json")
    printed = mmship("test", "run", "--data", boat_set, "--out", "model.json", "--runtime", "torch").out
    runner, model = (json.loads(Path(name).read_text()) for name in ("runner.json", "model.json"))
    assert runner.keys() >= model["all views"].keys() == {"accuracy", "macro_f1"}
    losses = [loss for _, loss in read_checkpoint("run/last.pth")["message_hub"]["runtime_info"]["curves"]["loss"]]
    assert np.mean(losses[-4:]) < 0.95 * np.mean(losses[:4])
    assert open_model("run").classes == [*sorted(path.name for path in boat_set.iterdir()), "unknown"]
    assert "Precision" in printed and Path("run/confusion.png").exists()


def test_the_papers_recipe_trains(mmship, boat_set):
    short = ["train_cfg.max_epochs=1", "train_dataloader.batch_size=4", "train_dataloader.dataset.epoch_size=12"]
    mmship("train", "empvit-base_boats-paper", "--data", boat_set, "--work-dir", "run", "--cfg-options", *short)
    assert (open_model("run").input["size"], open_model("run").input["detail"]) == (224, False)
    assert len(labels_in(mmship("classify", boat_set / "pe", "--model", "run").out)) == 5


def test_two_series_sets_are_pooled_and_samples_draw_apart_from_one_global_state():
    for name, label in (("a", "x"), ("b", "y")):
        Path(name).mkdir()
        Path(name, "W_TRAIN.tsv").write_text(f"{label}\t0\t1\t3\t2\t5\t1\t0\t4\n" * 2)
    dataset = UCRDataset(split="train", data_root="a", more_roots=["b"], pipeline=[AugmentSeries()])
    assert dataset.CLASSES == ("x", "y") and [sample["gt_label"] for sample in dataset] == [0, 0, 1, 1]

    def drawn(index):
        np.random.seed(0)  # as in a restarted loader
        return dataset[index]["series"].tolist()

    assert drawn(0) == drawn(0) != drawn(1)


def test_training_on_series_learns_and_never_reads_the_test_file(mmship):
    rng, x = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 80)
    Path("set").mkdir()

    def lines():
        return "\n".join(
            "\t".join([label, *map(str, np.sin(waves * x) + rng.normal(0, 0.02, 80))])
            for label, waves in (("-1", 1), ("7", 4)) * 5
        )

    Path("set/W_TRAIN.tsv").write_text(lines())
    Path("set/W_TEST.tsv").write_text("unreadable")
    mmship(
        "train",
        "empvit-base_ucr",
        "--data",
        "set",
        "--work-dir",
        "run",
        *SHORT,
        "train_dataloader.batch_size=8",
        "train_cfg.max_epochs=3",
    )
    Path("set/W_TEST.tsv").write_text(lines())
    assert (
        labels_in(mmship("classify", "set/W_TEST.tsv", "--model", "run", "--runtime", "torch").out) == ["-1", "7"] * 5
    )
    Path("flat.tsv").write_text("1\t2\t2\t2\t2\t2")
    assert (
        "line 1: the series is constant"
        in mmship("classify", "flat.tsv", "--model", "run", "--runtime", "torch", status=2).err
    )


def test_a_run_without_the_series_branch_is_tested_and_resumed_by_the_config_that_has_it(mmship, data):
    flags = ["--data", data / "ucr/Car", "--work-dir", "run", *SHORT, "train_dataloader.dataset.epoch_size=32"]
    mmship("train", "empvit-field-only_ucr", *flags, "train_cfg.max_epochs=1")
    for config in ("empvit-field-only_ucr", "empvit-base_ucr"):
        mmship("test", config, "run/last.pth", "--data", data / "ucr/Car", "--out", f"{config}.json")
    assert Path("empvit-base_ucr.json").read_text() == Path("empvit-field-only_ucr.json").read_text()
    steps = open_model("run").training["steps"]
    mmship("train", "empvit-base_ucr", "--resume", *flags, "train_cfg.max_epochs=2")
    assert open_model("run").training["steps"] == 2 * steps
    assert "Precision" in mmship("test", "run", "--data", data / "ucr/Car", "--runtime", "torch").out


@pytest.mark.parametrize(
    "text",
    [
        "1\t0.5\t1\t2\t4\n",
        "My outlines\n\nLabel;T1;T2;T3;T4\r\n1;0,5;1;2;4;;\r\n",
        "  1.0000000e+00  5e-1  1  2  4  NaN",
        "label,0,1,2,3\n1,0.5,1,2,4",
    ],
)
def test_series_files_as_people_save_them(text):
    Path("a.tsv").write_text(text)
    assert [(row.label, row.series.tolist()) for row in read_ucr(Path("a.tsv"))] == [("1", [0.5, 1, 2, 4])]
