# DeepViT, for a UCR set.
_base_ = ["../_base_/classifiers/deepvit.py", "../_base_/ucr_224.py"]
