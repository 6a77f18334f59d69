# Swin-tiny, for a UCR set.
_base_ = ["../_base_/classifiers/swin-tiny.py", "../_base_/ucr_224.py"]
