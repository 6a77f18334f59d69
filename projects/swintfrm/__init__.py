"""SwinT-FRM-ShipNet: ship detection in SAR images. Importing this registers its parts with MMDetection."""

from mmship.openmmlab.registration import extend

extend("mmdet", "swintfrm.parts")
