# EMPViT-Base, for your boats, with the CPU recipe.
_base_ = ["../_base_/classifiers/empvit-base.py", "../_base_/boats.py"]
