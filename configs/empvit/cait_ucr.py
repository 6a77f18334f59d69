# CaiT, for a UCR set.
_base_ = ["../_base_/classifiers/cait.py", "../_base_/ucr_224.py"]
