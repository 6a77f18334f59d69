# EMPViT-Base with one local convolution, for a UCR set.
_base_ = ["../_base_/classifiers/empvit-one-local-conv.py", "../_base_/ucr.py"]
