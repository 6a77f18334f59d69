# SwinT-FRM-ShipNet, with the paper's recipe, on SAR-Ship-Dataset.
_base_ = ["../_base_/runtime.py", "../_base_/shipnet-l.py", "../_base_/sar-ship.py", "../_base_/sgd_300e.py"]
