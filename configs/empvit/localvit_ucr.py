# LocalViT, for a UCR set.
_base_ = ["../_base_/classifiers/localvit.py", "../_base_/ucr_224.py"]
