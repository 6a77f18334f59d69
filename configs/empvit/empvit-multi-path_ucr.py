# EMPViT-Base with MPViT's several paths, for a UCR set.
_base_ = ["../_base_/classifiers/empvit-multi-path.py", "../_base_/ucr.py"]
