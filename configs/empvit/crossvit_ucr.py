# CrossViT, for a UCR set.
_base_ = ["../_base_/classifiers/crossvit.py", "../_base_/ucr_224.py"]
