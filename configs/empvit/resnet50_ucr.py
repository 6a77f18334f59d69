# ResNet-50, for a UCR set.
_base_ = ["../_base_/classifiers/resnet50.py", "../_base_/ucr.py"]
