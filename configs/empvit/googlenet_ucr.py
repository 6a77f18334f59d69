# GoogLeNet, for a UCR set.
_base_ = ["../_base_/classifiers/googlenet.py", "../_base_/ucr.py"]
