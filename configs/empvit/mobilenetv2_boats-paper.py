# MobileNetV2, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/mobilenetv2.py", "../_base_/boats_paper.py"]
