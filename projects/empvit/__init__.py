"""GASF + EMPViT: small-boat classification from laser scans. Importing this registers its parts."""

from mmship.openmmlab.registration import extend

extend("mmpretrain", "empvit.plugin.parts")


def __getattr__(name: str) -> type:
    if name == "BoatInferencer":
        from empvit.inferencer import BoatInferencer

        return BoatInferencer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
