# MobileNetV2, for a UCR set.
_base_ = ["../_base_/classifiers/mobilenetv2.py", "../_base_/ucr.py"]
