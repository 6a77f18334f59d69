"""The paper's feature-map pictures: what the backbone, the pyramid and FRM respond to."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

from mmship.errors import UserError
from mmship.figures import save_figure
from mmship.files import refuse_to_overwrite
from mmship.model_file import ModelFile
from mmship.openmmlab.building import build_model
from swintfrm.imagery.network_input import InputScaling
from swintfrm.imagery.reading import read_image


def feature_maps(model: Any, prepared: np.ndarray) -> dict[str, list[np.ndarray]]:
    """Each stage's levels, fine to coarse, as the mean absolute activation of each cell."""
    with torch.no_grad():
        stages = {"Backbone": model.backbone(torch.from_numpy(prepared[None]))}
        if getattr(model.neck, "frm", None) is not None:
            stages["Pyramid"] = model.neck.pyramid(stages["Backbone"])
        stages["FRM" if "Pyramid" in stages else "Pyramid"] = model.neck(stages["Backbone"])
    return {name: [level[0].abs().mean(0).numpy() for level in levels] for name, levels in stages.items()}


def save_feature_maps(model_file: ModelFile, image_path: Path, path: Path) -> None:
    if model_file.is_export or "neck" not in model_file.model:
        raise UserError(f"{model_file.path}: feature maps need the model file of a detector with a neck")
    refuse_to_overwrite([image_path, *model_file.files], [path])
    scaling = InputScaling(**model_file.input)
    prepared = scaling.prepare(read_image(image_path, scaling.channels))
    stages = feature_maps(build_model(model_file), prepared)
    columns, (height, width) = max(map(len, stages.values())), prepared.shape[1:]
    figure = Figure((4 * columns, (0.4 + 4 * height / width) * len(stages)), layout="constrained")
    for row, (name, levels) in zip(figure.subplots(len(stages), columns, squeeze=False), stages.items(), strict=True):
        for axes, level in zip(row, levels, strict=False):
            axes.imshow(prepared.mean(0), cmap="gray", extent=(0, width, height, 0))
            axes.imshow(level, cmap="inferno", alpha=0.6, interpolation="bilinear", extent=(0, width, height, 0))
            axes.set_title(f"{name}, stride {round(width / level.shape[1])}")
        for axes in row:
            axes.set_axis_off()
    save_figure(figure, path)
