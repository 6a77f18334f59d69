# EMPViT-Base, for a UCR set.
_base_ = ["../_base_/classifiers/empvit-base.py", "../_base_/ucr.py"]
