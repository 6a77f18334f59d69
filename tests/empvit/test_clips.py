import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors.torch import load_file

from empvit import BoatInferencer
from empvit.data.boats import boat_classes, read_boats
from empvit.data.clip import Clip
from empvit.data.sizes import class_sizes
from empvit.logbook.clips import with_clips
from empvit.logbook.verdict import Verdict
from empvit.naming import Namer
from empvit.scans.sources import read_scans
from empvit.simulator.drive_by import WINDOW_DEG, drive_by
from empvit.simulator.vessels import random_hull
from empvit.tracking.site import Site
from empvit.tracking.watch import watch
from mmship.errors import UserError
from mmship.model_file import open_model

SHIPPED = "empvit-base_simulated"
SPLITS = ("train", "val", "test")
MORNING = 1_800_000_000.2


def passing_of(kind, seed=0):
    rng = np.random.default_rng(seed)
    (passing,) = watch(drive_by(random_hull(rng, kind).outline, rng), Site(angle_deg=WINDOW_DEG))
    return passing


def save(passing, folder="clips", source="logs/monday.bin"):
    verdicts = [Verdict(source, "scanner_blind"), Verdict(source, "boat", passing=passing)]
    assert list(with_clips(verdicts, Path(folder))) == verdicts


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def passing():
    return replace(passing_of("alloy"), date=MORNING, direction="in")


@pytest.fixture(scope="module")
def namer():
    return Namer(SHIPPED, runtime="torch")


@pytest.fixture(scope="module")
def sorted_clips(tmp_path_factory):
    root = tmp_path_factory.mktemp("clips")
    for kind in ("kayak", "yacht"):
        for seed in range(5):
            Clip.of(passing_of(kind, seed)).save(root / kind / f"{seed}.npz")
    return root


@pytest.fixture
def clip_set(sorted_clips):
    return shutil.copytree(sorted_clips, Path("set"))


def test_a_clip_holds_the_boats_echoes_for_any_reader(passing, capsys):
    save(passing)
    assert names_in("clips") == ["20270115T080000Z_in.npz", "20270115T080000Z_in.png"]
    assert Image.open("clips/20270115T080000Z_in.png").width > 400
    scans = list(read_scans("clips/20270115T080000Z_in.npz"))
    assert 12 <= len(scans) <= 32 and not capsys.readouterr().err
    for scan in scans:
        np.testing.assert_allclose(scan.points, passing.echoes[list(passing.times).index(scan.time)], atol=1e-5)


def test_a_passing_is_saved_once_even_after_it_was_sorted(passing):
    save(passing)
    Path("clips/skiff").mkdir()
    Path("clips/20270115T080000Z_in.npz").move_into("clips/skiff")
    save(replace(passing, date=MORNING - 0.3))  # another run may put it in the second before
    assert names_in("clips") == ["20270115T080000Z_in.png", "skiff/20270115T080000Z_in.npz"]
    save(replace(passing, distance_m=passing.distance_m + 5))  # another boat, abreast of it
    assert "20270115T080000Z_in_2.npz" in names_in("clips") and len(names_in("clips")) == 4


def test_a_clip_without_a_calendar_is_named_after_its_log(passing):
    save(replace(passing, date=None, closest=754.3, direction="to/sea"))
    assert names_in("clips")[0] == "monday_000754s_to-sea.npz"


def test_a_clip_that_cannot_be_saved_does_not_stop_the_log(passing, capsys):
    Path("clips/20270115T080000Z_in.png").mkdir(parents=True)
    save(passing)
    assert "a clip was not saved" in capsys.readouterr().err and names_in("clips") == []


def test_a_clip_gets_the_answer_of_its_passing_whatever_the_site(passing, namer):
    save(passing)
    elsewhere = Site(range_m=(70, 80), yaw_deg=40, tilt_deg=30)
    (row,) = BoatInferencer(SHIPPED, elsewhere, runtime="torch")("clips")
    assert (row["pred_class"], row["time"]) == ("alloy", "2027-01-15T08:00:00.200Z")
    np.testing.assert_allclose(row["pred_scores"], namer.of_passing(passing), rtol=1e-12)


def test_scans_cut_by_a_shadow_do_not_vote(passing):
    whole = max(range(len(passing.echoes)), key=lambda index: len(passing.echoes[index]))
    echoes, outline = passing.echoes[whole], passing.outlines[whole]
    lit = np.abs(outline[:, 0]) > 0.7
    clip = replace(Clip.of(passing), echoes=[echoes[lit], echoes] * 4, outlines=[outline[lit], outline] * 4)
    assert [len(view) for view in clip.views(4)] == [len(echoes)] * 4


@pytest.mark.parametrize("kind", ["kayak", "trawler", "coaster"])
def test_a_boat_of_another_size_is_unknown(kind, namer):
    assert namer.model_file.classes[namer.of_passing(passing_of(kind)).argmax()] == "unknown"


def test_a_model_file_without_sizes_judges_by_shape_alone(passing):
    shipped = open_model(SHIPPED)
    earlier = {key: value for key, value in shipped.input.items() if key != "sizes"}
    replace(shipped, path=Path("old.safetensors"), input=earlier).write(load_file(shipped.path))
    namer = Namer("old.safetensors", runtime="torch")
    assert shipped.classes[namer.of_passing(replace(passing, length_m=12)).argmax()] == "alloy"


def test_the_clips_of_one_boat_stay_on_one_side_of_the_split(clip_set):
    for number in range(4):
        Clip.load(clip_set / "yacht/0.npz").save(clip_set / f"yacht/maria/{number}.npz")
    boats = [boat for split in SPLITS for boat in read_boats(clip_set, split)]
    assert sorted(len(boat.clips) for boat in boats) == [1] * 10 + [4]
    assert len({clip for boat in boats for clip in boat.clips}) == 14 and not any(boat.views for boat in boats)


def test_clips_out_of_place_are_named(clip_set, capsys):
    shutil.copy(clip_set / "yacht/0.npz", clip_set)
    assert boat_classes(clip_set) == ["kayak", "yacht"] and "left out (1)" in capsys.readouterr().err
    with pytest.raises(UserError, match="not sorted"):
        boat_classes(clip_set / "yacht")
    Path(clip_set, "yacht/1.npz").write_bytes(Path(clip_set, "yacht/1.npz").read_bytes()[:500])
    with pytest.raises(UserError, match=r"1\.npz: is not a clip, or is damaged"):
        boat_classes(clip_set)


def test_fine_tuning_on_clips_beside_views_and_a_site_file(mmship, clip_set, namer):
    sizes = class_sizes([clip_set], 0, namer.recipe)
    Path(clip_set, "site.json").write_text(json.dumps({"tilt_deg": 45, "yaw_deg": 90}))
    for number, points in enumerate(Clip.of(passing_of("pe")).views(3)):
        Path(clip_set, f"dinghy/{number}").mkdir(parents=True)
        np.save(clip_set / f"dinghy/{number}/1.npy", points)
    short = ["train_dataloader.batch_size=4", "train_dataloader.dataset.epoch_size=12"]
    flags = ["--data", clip_set, "--work-dir", "run", "--steps", 2, "--cfg-options", *short]
    mmship("train", "empvit-base_boats-finetune", *flags)
    tuned, shipped = open_model("run"), open_model(SHIPPED)
    assert sorted(tuned.classes) == ["dinghy", "kayak", "unknown", "yacht"]
    assert {name: tuned.input["sizes"][name] for name in sizes} == sizes
    assert sizes["kayak"]["beam_m"][1] < 1.2 < 3 < sizes["yacht"]["beam_m"][1]
    assert list(tuned.input["sizes"]["dinghy"]) == ["length_m"]
    before, after = load_file(shipped.path), load_file(tuned.path)
    largest = max(before, key=lambda name: before[name].numel())
    assert np.corrcoef(before[largest].flatten(), after[largest].flatten())[0, 1] > 0.99
    printed = mmship("test", "run", "--data", clip_set, "--runtime", "torch").out
    assert "clips: accuracy" in printed and "all views: accuracy" in printed
    rows = list(csv.DictReader(mmship("classify", clip_set / "yacht").out.splitlines()))
    assert [row["label"] for row in rows] == ["boat"] * 5
