# SwinT-FRM-ShipNet, with the paper's recipe.
_base_ = ["../_base_/runtime.py", "../_base_/shipnet-l.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]
