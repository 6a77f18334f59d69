# DenseNet-121, for a UCR set.
_base_ = ["../_base_/classifiers/densenet121.py", "../_base_/ucr.py"]
