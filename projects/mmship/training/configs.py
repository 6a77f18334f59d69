"""Finding and editing configs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mmengine import Config, DictAction

from mmship.catalogue import installed_configs, package_folder, suggest
from mmship.custom_imports import make_importable
from mmship.errors import UserError


def load_config(config: str | Path, options: dict[str, Any] | None = None) -> Config:
    """Load a path, or the name of a config installed with mmship or MMDetection."""
    path = Path(config)
    if not path.is_file():
        ours = installed_configs()
        stock = {found.stem: found for found in package_folder("mmdet").glob(".mim/configs/*/*.py")}
        found = (stock | ours).get(str(config).removesuffix(".py"))
        if found is None:
            raise UserError(f"{config}: no such file or config. {suggest(str(config), stock | ours)}")
        path = found
    make_importable(Path())  # for the config's custom_imports
    try:
        loaded = Config.fromfile(path)
        loaded.merge_from_dict(options or {})
    except (SyntaxError, NameError, ImportError, KeyError, TypeError) as error:
        raise UserError(f"{path}: cannot load this config: {error}") from error
    return loaded


def parse_options(options: Sequence[str]) -> dict[str, Any]:
    """`--cfg-options`, read as MMEngine reads them."""
    if wrong := [option for option in options if "=" not in option]:
        raise UserError(f"--cfg-options takes KEY=VALUE, not {wrong[0]}")
    return {key: DictAction._parse_iterable(value) for key, value in (x.split("=", 1) for x in options)}


def stock_model(config: str, **changes: Any) -> dict[str, Any]:
    """The model of one of MMDetection's installed configs, for one class and scored down to 0.001 like ours.

    `changes` are merged into it. `_base_` cannot do this: MMEngine refuses two bases that both define the data.
    """
    stock = Config.fromfile(package_folder("mmdet") / ".mim/configs" / config)
    stock.merge_from_dict({"model": changes})
    model = stock.model.to_dict()
    set_class_count(model, 1)
    for part in dicts_in(model["test_cfg"]):
        if "score_thr" in part:
            part["score_thr"] = 0.001
        if part.get("max_per_img", 1000) < 1000 and "topk" not in part:  # COCO's 100 is few for an anchorage
            part["max_per_img"] = 1000
    return model


def dicts_in(node: Any) -> Iterator[dict[str, Any]]:
    """Every dict in a config tree, parents first. They may be edited on the way."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list | tuple):
        for child in node:
            yield from dicts_in(child)


def set_class_count(model: dict[str, Any], count: int) -> None:
    for part in dicts_in(model):
        if "num_classes" in part:
            part["num_classes"] = count


def drop_pretrained(model: dict[str, Any]) -> None:
    """Remove every request for pre-trained weights."""
    for part in dicts_in(model):
        if any(init.get("type") == "Pretrained" for init in dicts_in(part.get("init_cfg"))):
            part["init_cfg"] = None
        if part.get("pretrained"):
            part["pretrained"] = False if part["pretrained"] is True else None


def asks_for_pretrained(model: dict[str, Any]) -> bool:
    return any(part.get("type") == "Pretrained" or part.get("pretrained") for part in dicts_in(model))


def unfreeze(model: dict[str, Any]) -> None:
    """Let layers train that a config freezes because it expects them pre-trained."""
    for part in dicts_in(model):
        if "frozen_stages" in part:
            part["frozen_stages"] = -1
        if "norm_eval" in part:
            part["norm_eval"] = False
        if part.get("requires_grad") is False:
            part["requires_grad"] = True
