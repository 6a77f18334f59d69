"""TensorRT engines, through MMDeploy's backend. Untested: this has not run on a GPU."""

from pathlib import Path

import numpy as np
import torch
from mmengine import Config

from mmship.runtimes.network import Network, Outputs


class TensorRTNetwork(Network):
    """Builds the engine beside the ONNX file, and runs it for the export's comparison."""

    def __init__(self, onnx: Path, deploy_cfg: Config) -> None:
        from mmdeploy.apis.utils import to_backend
        from mmdeploy.backend.tensorrt import TRTWrapper

        (engine,) = to_backend("tensorrt", [str(onnx)], str(onnx.parent), deploy_cfg, device="cuda")
        self.engine = TRTWrapper(engine, deploy_cfg.onnx_config.output_names)

    def run(self, batch: np.ndarray, many: bool = False) -> Outputs:
        outputs = self.engine({"input": torch.from_numpy(batch).cuda()})
        return {name: values.cpu().numpy() for name, values in outputs.items()}
