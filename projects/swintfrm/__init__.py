"""SwinT-FRM-ShipNet: ship detection in SAR images. Importing this registers its parts with MMDetection."""

from mmship.openmmlab.registration import extend

DEFAULT_MODEL = "shipnet-n-harbours_ssdd"

extend("mmdet", "swintfrm.plugin.parts")


def __getattr__(name: str) -> type:
    if name == "ShipInferencer":
        from swintfrm.inferencer import ShipInferencer

        return ShipInferencer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
