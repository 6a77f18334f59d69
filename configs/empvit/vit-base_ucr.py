# ViT-Base, for a UCR set.
_base_ = ["../_base_/classifiers/vit-base.py", "../_base_/ucr_224.py"]
