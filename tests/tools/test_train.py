import csv
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from mmengine import DefaultScope
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from safetensors.torch import load_file

from mmship.catalogue import installed_configs
from mmship.model_file import open_model
from mmship.openmmlab.checkpoints import read_checkpoint
from mmship.training.configs import load_config, parse_options

TOOLS = Path(__file__).parents[2] / "tools"


@HOOKS.register_module(force=True)
class RecordRatesHook(Hook):
    rates: list[float] = []  # noqa: RUF012

    def before_train_iter(self, runner, batch_idx, data_batch):
        self.rates.append(runner.optim_wrapper.get_lr()["lr"][0])


class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_training_writes_a_model_file_and_never_overwrites_it(mmship, ship_run, ship_set):
    model = open_model(ship_run)
    assert (model.classes, model.training["steps"], model.training["pretrained"]) == (["ship"], 24, False)
    assert model.threshold == model.training["validation"]["threshold"]
    curves = read_checkpoint(ship_run / "last.pth")["message_hub"]["runtime_info"]["curves"]
    assert len(curves["loss"]) == 24 and curves["ap50"] == [(24, 100 * model.training["validation"]["ap50"])]
    assert (ship_run / "curves.png").exists()
    assert "--resume" in mmship("train", "shipnet-n_ssdd", "--data", ship_set, "--work-dir", ship_run, status=2).err


def test_two_runs_cannot_share_a_work_directory(mmship, ship_set):
    with FileLock("run/train.lock"):
        assert "another run" in mmship("train", "shipnet-n_ssdd", "--data", ship_set, "--work-dir", "run", status=2).err


def test_minutes_runs_the_whole_schedule(mmship, ship_set, quick):
    Path("timed.py").write_text(
        f"_base_ = {str(installed_configs()['shipnet-n_ssdd'])!r}\ncustom_hooks = [dict(type='RecordRatesHook')]"
    )
    mmship("train", "timed.py", "--data", ship_set, "--minutes", 0.1, *quick, "train_cfg.max_epochs=40")
    rates = RecordRatesHook.rates
    assert rates[0] == pytest.approx(0.0001) and max(rates) > 0.0015 and rates[-1] < 0.0005
    assert read_checkpoint("work_dirs/timed/last.pth")["meta"]["epoch"] == 40


def test_steps_gives_the_same_run_each_time(mmship, ship_set, quick):
    for folder in ("a", "b"):
        mmship("train", "shipnet-n_ssdd", "--data", ship_set, "--steps", 7, "--work-dir", folder, *quick)
    assert open_model("a").training["steps"] == 7 and read_checkpoint("a/last.pth")["meta"]["epoch"] == 6
    torch.testing.assert_close(load_file("a/model.safetensors"), load_file("b/model.safetensors"), atol=0, rtol=0)


def test_a_killed_run_of_mmdetections_own_script_resumes(mmship, ship_set, quick):
    import mmdet

    script = Path(mmdet.__file__).parent / ".mim/tools/train.py"
    roots = [f"{split}_dataloader.dataset.data_root={ship_set}" for split in ("train", "val")]
    Path("stock.py").write_text(
        f"_base_ = {str(installed_configs()['shipnet-n_ssdd'])!r}\n"
        "default_hooks = dict(checkpoint=dict(type='CheckpointHook', interval=1))"
    )
    process = subprocess.Popen(
        [sys.executable, script, "stock.py", "--work-dir=run", *quick, *roots, "train_cfg.max_epochs=999"],
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None and not Path("run/epoch_2.pth").exists():
        time.sleep(0.01)
    process.kill()
    assert (
        "resumed epoch"
        in mmship("train", "shipnet-n_ssdd", "--data", ship_set, "--work-dir", "run", "--resume", *quick).out
    )
    assert open_model("run").training["steps"] == 24


def test_a_full_disk_leaves_the_earlier_checkpoint_to_resume_from(mmship, ship_run, ship_set, quick, monkeypatch):
    shutil.copytree(ship_run, "run")
    before = {name: Path("run", name).read_bytes() for name in ("last.pth", "model.safetensors")}
    longer = [
        "train",
        "shipnet-n_ssdd",
        "--data",
        ship_set,
        "--work-dir",
        "run",
        "--resume",
        *quick,
        "train_cfg.max_epochs=7",
    ]

    def fill_disk(checkpoint, path, **options):
        Path(path).write_bytes(b"half")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("mmengine.runner.runner.save_checkpoint", fill_disk)
        assert re.search(r"No space left.*last\.pth", mmship(*longer, status=2).err)
    assert all(Path("run", name).read_bytes() == content for name, content in before.items())
    assert not list(Path("run").glob(".*"))
    mmship(*longer)
    assert open_model("run").training["steps"] == 28


def test_fine_tuning_starts_from_the_shipped_weights_even_with_new_classes(mmship, ship_set, quick):
    mmship("train", "shipnet-n_finetune", "--data", ship_set, *quick, "classes=[ship,buoy]")
    tuned, shipped = open_model("work_dirs/shipnet-n_finetune"), open_model("shipnet-n-harbours_ssdd")
    stems = [load_file(model.path)["backbone.stem.0.weight"].flatten() for model in (tuned, shipped)]
    assert tuned.classes == ["ship", "buoy"] and torch.cosine_similarity(*stems, 0) > 0.99
    mmship("train", "shipnet-n_finetune", "--data", ship_set, "--resume", *quick, "classes=[ship,buoy]")
    assert tuned.training["pretrained"] and open_model("work_dirs/shipnet-n_finetune").training["pretrained"]


def test_a_single_epoch_is_shorter_than_the_warm_up_and_still_trains(mmship, ship_set, quick):
    mmship("train", "shipnet-n_ssdd", "--data", ship_set, "--amp", *quick, "train_cfg.max_epochs=1")
    assert open_model("work_dirs/shipnet-n_ssdd").training["steps"] == 4


def test_the_papers_recipe_trains_and_its_model_file_holds_the_averaged_weights(mmship, ship_set):
    small = ["model.backbone.widen_factor=0.0625", "model.backbone.deepen_factor=0.33", "train_dataloader.batch_size=4"]
    flags = ["--data", ship_set, "--work-dir", "run"]
    small += ["train_cfg.max_epochs=1", "piece_gigabytes=0.01", "train_dataloader.num_workers=1"]
    assert "in pieces of up to 2" in mmship("train", "shipnet-l_sar-ship", *flags, "--cfg-options", *small).out
    model, checkpoint, name = open_model("run"), read_checkpoint("run/last.pth"), "backbone.stem.0.0.weight"
    assert model.input["scale"] == [640, 640]
    # EMAHook stores the average as the state_dict, and the live weights under its own key.
    assert torch.equal(load_file(model.path)[name], checkpoint["state_dict"][name])
    assert not torch.equal(checkpoint["ema_state_dict"][f"module.{name}"], checkpoint["state_dict"][name])


def test_a_stock_config_trains_and_detects(mmship, ship_set):
    small = [
        "model.backbone.depth=18",
        "model.bbox_head.stacked_convs=1",
        "train_dataloader.num_workers=0",
        "train_dataloader.persistent_workers=False",
    ]
    small += [
        f"{split}_dataloader.dataset.pipeline.{step}.scale=(160,96)"
        for split, step in (("train", 2), ("val", 1), ("test", 1))
    ]
    arguments = [
        "train",
        "retinanet_r18_fpn_1x_coco",
        "--data",
        ship_set,
        "--minutes",
        0.04,
        "--work-dir",
        "run",
    ]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        unreachable = f"model.backbone.init_cfg.checkpoint=http://127.0.0.1:{closed.getsockname()[1]}/weights.pth"
        assert "--from-scratch" in mmship(*arguments, "--cfg-options", *small, unreachable, status=2).err
    mmship(*arguments, "--from-scratch", "--cfg-options", *small, "model.test_cfg.score_thr=0.001")
    assert len(mmship("detect", ship_set / "00.png", "--model", "run", "--score", 0).out.splitlines()) > 1
    if find_spec("mmdeploy"):
        assert "agree" in mmship("export", "run", "--to", "onnx", "--out", "onnx").out


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["train", "nope"], "no such file or config"),
        (["train", "shipnet_n-sdd"], "Did you mean shipnet-n_ssdd"),
        (["train", "shipnet-n_ssdd", "--data", "."], "Looked for SSDD"),
        (
            [
                "train",
                "shipnet-n_ssdd",
                "--data",
                "{data}",
                "--cfg-options",
                "optim_wrapper.optimizer.lr=1e30",
            ],
            "not finite",
        ),
        (["test", "narrow-yolov5_ssdd", "{run}/last.pth", "--data", "{data}"], "do not fit"),
        (["test", "shipnet-n-harbours_ssdd", "shipnet-n_ssdd", "--data", "{data}"], "relu_marker"),
        (["test", "{run}"], "--data"),
    ],
)
def test_mistakes(mmship, ship_run, ship_set, arguments, cause):
    assert cause in mmship(*(text.format(data=ship_set, run=ship_run) for text in arguments), status=2).err


def test_a_strangers_checkpoint_runs_no_code(mmship, ship_run, ship_set, quick):
    checkpoint = read_checkpoint(ship_run / "last.pth")
    torch.save({**checkpoint, "extra": Payload()}, "pickle.pth")
    train = ["train", "shipnet-n_ssdd", "--data", ship_set]
    for arguments in (
        ["test", "shipnet-n_ssdd", "pickle.pth", "--data", ship_set],
        [*train, "--resume", "pickle.pth"],
        [*train, "--cfg-options", "load_from=pickle.pth"],
    ):
        assert "not loaded" in mmship(*arguments, status=2).err
    checkpoint["meta"]["config"] = checkpoint["meta"]["cfg"] = "import os; os.mkdir('ran')"
    torch.save(checkpoint, "text.pth")
    mmship(*train, "--resume", "text.pth", *quick)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "part",
    [
        dict(type="os.mkdir", path="ran"),
        dict(type="mmdet.os.mkdir"),
        dict(type="IEFRFPN", _scope_="this"),
        dict(type="CameraMotionCompensation", warp_mode="__import__('os').mkdir('ran')"),
    ],
)
def test_a_strangers_model_file_runs_no_code(mmship, ship_run, ship_set, part):
    model = open_model(ship_run)
    replace(model, path=Path("bad.safetensors"), model={**model.model, "neck": part}).write(load_file(model.path))
    assert (
        "not a registered model part"
        in mmship("detect", ship_set / "00.png", "--model", "bad.safetensors", status=2).err
    )
    assert not Path("ran").exists()


def test_two_processes_agree_with_each_other_and_with_one(mmship, ship_set, quick):
    Path("rank_hook.py").write_text(
        "import os, torch\nfrom mmengine.hooks import Hook\nfrom mmengine.registry import HOOKS\n"
        "@HOOKS.register_module()\nclass SaveRank(Hook):\n"
        "    def before_train_iter(self, runner, batch_idx, data_batch):\n"
        "        if runner.iter == 0:\n"
        "            torch.save(data_batch['inputs'][0], f'mosaic{runner.rank}.pt')\n"
        "    def after_train(self, runner):\n"
        "        torch.save([p.data for p in runner.model.parameters()], f\"rank{os.environ['RANK']}.pt\")\n"
    )
    Path("two.py").write_text(
        f"_base_ = {str(installed_configs()['shipnet-n_finetune'])!r}\n"
        "custom_imports = dict(imports=['swintfrm', 'rank_hook'])\ncustom_hooks = [dict(type='SaveRank')]"
    )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        environment = os.environ | {
            "PORT": str(probe.getsockname()[1]),
            "PYTHON": sys.executable,
            "PYTHONPATH": ".",
            "GLOO_SOCKET_IFNAME": "lo",
        }
    subprocess.run(
        ["bash", TOOLS / "dist_train.sh", "two.py", "2", f"--data={ship_set}", "--minutes=0.05", *quick],
        env=environment,
        check=True,
        timeout=240,
    )
    torch.testing.assert_close(torch.load("rank0.pt"), torch.load("rank1.pt"), atol=0, rtol=0)
    assert not torch.equal(torch.load("mosaic0.pt"), torch.load("mosaic1.pt"))
    on_val = ["--cfg-options", "test_dataloader.dataset.split=val"]
    mmship(
        "test",
        "shipnet-n_finetune",
        "work_dirs/two/last.pth",
        "--data",
        ship_set,
        "--out",
        "one.json",
        *on_val,
    )
    two = open_model("work_dirs/two").training["validation"]
    assert two["ap50"] > 0.5 and json.loads(Path("one.json").read_text()) == pytest.approx(two, abs=1e-3)


def test_training_with_loader_processes_that_are_not_forked(ship_set, quick):
    workers = ["train_dataloader.num_workers=1", "train_dataloader.persistent_workers=True"]
    options = [*quick, *workers, "env_cfg.mp_cfg.mp_start_method=forkserver"]
    command = [sys.executable, TOOLS / "train.py", "shipnet-n_ssdd", f"--data={ship_set}", *options]
    subprocess.run(command, check=True, capture_output=True, timeout=240)
    assert open_model("work_dirs/shipnet-n_ssdd").training["steps"] == 24


def test_loader_processes_make_new_mosaics_in_each_epoch(ship_set):
    cfg = load_config("shipnet-n_ssdd").train_dataloader
    cfg.update(num_workers=1, dataset=dict(cfg.dataset, data_root=str(ship_set)))
    with DefaultScope.overwrite_default_scope("mmdet"):
        loader = Runner.build_dataloader(cfg, seed=0)
    mosaics = []
    for epoch in range(2):
        loader.sampler.set_epoch(epoch)
        mosaics += [image.numpy().tobytes() for batch in loader for image in batch["inputs"]]
    assert len(set(mosaics)) > 0.75 * len(mosaics)


def test_the_full_size_script_keeps_its_deadline_and_then_finishes(ship_set, quick, monkeypatch):
    monkeypatch.syspath_prepend(TOOLS.with_name("benchmarks"))
    import full_size

    for configs, _, changes in full_size.GROUPS.values():
        for name in configs:
            load_config(name, parse_options(changes))
    shutil.copytree(ship_set, "SSDD")
    monkeypatch.setattr(full_size, "UNTIMED_MINUTES", 0)
    monkeypatch.setattr(full_size, "GROUPS", {"small": (["shipnet-n_ssdd"], 0.005, [])})
    for minutes, failure in (("0.17", "The time is up"), ("5", "None")):
        monkeypatch.setattr(sys, "argv", ["full_size.py", "--data=.", "--out=out", "--minutes", minutes, *quick])
        with pytest.raises(SystemExit) as stop:
            full_size.main()
        assert str(stop.value.code).startswith(failure)
        assert ("| shipnet-n_ssdd |" in Path("out/summary.md").read_text()) == (failure == "None")


def test_benchmark_keeps_going_and_resumes(mmship, ship_set, ship_run):
    Path("broken_#1.py").write_text("model = (")
    arguments = ["benchmark", "cfar_ssdd", "broken_#1.py", ship_run, "--data", ship_set, "--out", "out"]
    assert "broken_#1" in mmship(*arguments, status=2).err
    cfar, broken, trained = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert (cfar["status"], broken["status"][:6]) == ("ok", "failed")
    assert trained["status"] == ("ok" if float(trained["ap50"]) >= 10 else "learned nothing")
    assert float(cfar["ap50"]) > 50 and float(trained["params_m"]) == pytest.approx(0.9, abs=0.1)
    assert float(trained["ap50_gap_low"]) <= float(trained["ap50_gap"]) <= float(trained["ap50_gap_high"])
    assert r"broken\_\#1" in Path("out/results.tex").read_text()
    assert len(list(Path("out").glob("*.png"))) == 5
    assert json.loads(Path("out/cfar_ssdd/seed0/predictions.coco.json").read_text())[0].keys() == {
        "image_id",
        "category_id",
        "bbox",
        "score",
    }
    arguments.remove("broken_#1.py")
    assert "seed 0" not in mmship(*arguments).err
    assert "another minutes" in mmship(*arguments, "--minutes", 1, status=2).err
