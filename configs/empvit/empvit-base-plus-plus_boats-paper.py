# EMPViT-Base++, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/empvit-base-plus-plus.py", "../_base_/boats_paper.py"]
