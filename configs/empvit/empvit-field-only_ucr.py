# EMPViT-Base, on the GASF image alone as in the paper, for a UCR set.
_base_ = ["../_base_/classifiers/empvit-base.py", "../_base_/ucr.py"]
