"""Every installed config builds, has the published size, takes a training step and predicts."""

from importlib.util import find_spec

import numpy as np
import pytest
import torch
from mmengine import DefaultScope
from mmpretrain.structures import DataSample

from empvit.contours.recipe import Recipe
from empvit.models.graph import build_graph
from mmship.catalogue import installed_configs
from mmship.openmmlab.building import build_from_config, refused_parts
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.torch_network import TorchNetwork
from mmship.training.configs import load_config, unfreeze
from mmship_tools.command import project_of_config

MILLIONS = {
    "shipnet-l_ssdd": 64.2,
    "shipnet-l_sar-ship": 64.2,
    "faster-rcnn_ssdd": 60.1,
    "libra-rcnn_ssdd": 60.4,
    "cascade-rcnn_ssdd": 87.9,
    "fcos_ssdd": 50.8,
    "retinanet_ssdd": 55.1,
    "ssd512_ssdd": 24.4,
    "centernet_ssdd": 20.2,
    "centernet-pp_ssdd": 20.3,
    "dapn_ssdd": 63.8,
    "cr2a-net_ssdd": 88.6,
    "yolov4_ssdd": 64.3,
}
NAMES = [name for name, path in installed_configs().items() if path.parent.name != "deploy"]
DETECTORS = [name for name in NAMES if name.endswith(("_ssdd", "_sar-ship", "_finetune"))]
CLASSIFIERS = [name for name in NAMES if name.endswith("_ucr")]


def build(cfg):
    if any(word in str(cfg.model) for word in ("TIMM", "Timm", "LocalViT", "DeepViT")) and not find_spec("vit_pytorch"):
        pytest.skip("needs the baselines extra")
    assert refused_parts(cfg.model, project_of_config(cfg).task) == []  # or its model file would not open
    return build_from_config(cfg.model, project_of_config(cfg).task)


@pytest.mark.parametrize("name", DETECTORS)
def test_detector(name, det_batch):
    cfg = load_config(name)
    unfreeze(cfg.model)
    for stage in ("rpn_proposal",) if "rpn_proposal" in (cfg.model.get("train_cfg") or {}) else ():
        cfg.model.train_cfg[stage].max_per_img = cfg.model.test_cfg.rpn.max_per_img = 20
    model = build(cfg)
    model.init_weights()  # as training does; until then, SSD's L2Norm holds whatever was in its memory
    if name in MILLIONS:
        assert sum(p.numel() for p in model.parameters()) / 1e6 == pytest.approx(MILLIONS[name], rel=0.03)
    scaling = project_of_config(cfg).training.describe_input(cfg)
    images, samples = det_batch(len(scaling["mean"]), (512, 512) if name == "ssd512_ssdd" else (128, 96))
    if name == "ssd512_ssdd":
        images, samples = images[:1], samples[:1]
    with DefaultScope.overwrite_default_scope("mmdet"):
        if cfg.train_cfg:
            loss, _ = model.parse_losses(model(images, samples, mode="loss"))
            loss.backward()
            assert torch.isfinite(loss)
            unused = [key for key, p in model.named_parameters() if p.requires_grad and p.grad is None]
            assert not unused or "shipnet" not in name
            assert any(p.grad is not None and p.grad.any() for p in model.backbone.parameters())
        with torch.no_grad():
            found = model.eval()(images, samples, mode="predict")[0].pred_instances
    assert found.bboxes.shape == (len(found.scores), 4) and found.scores.isfinite().all()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classifier(name):
    cfg = load_config(name)
    model, recipe = build(cfg), Recipe(**project_of_config(cfg).training.describe_input(cfg))
    images = torch.from_numpy(np.stack([recipe.image(np.sin(np.arange(300) / period)) for period in (9, 30)]))
    loss, _ = model.parse_losses(model(images, [DataSample().set_gt_label(label) for label in (0, 1)], mode="loss"))
    loss.backward()
    assert torch.isfinite(loss)
    network = TorchNetwork(build_graph(fold_linear_layers(model.eval())), "cpu")
    probabilities = network.run(images[:1].numpy())["output"]
    assert probabilities.shape == (1, 4) and probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in DETECTORS + CLASSIFIERS])
def test_boat_config_has_the_model_of_a_tested_one(name):
    cfg = load_config(name)
    model = name.rpartition("_")[0]
    assert cfg.model == load_config("empvit-field-only_ucr" if model == "empvit-base" else f"{model}_ucr").model
    recipe = Recipe(**project_of_config(cfg).training.describe_input(cfg))
    if name.endswith("-paper") and not recipe.raw:
        assert recipe.image(np.arange(300.0)).shape == (3, 224, 224)
        assert (cfg.optim_wrapper.optimizer.lr, cfg.train_dataloader.batch_size) == (0.01, 32)
