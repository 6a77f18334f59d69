# MPViT-tiny, for a UCR set.
_base_ = ["../_base_/classifiers/mpvit-tiny.py", "../_base_/ucr.py"]
