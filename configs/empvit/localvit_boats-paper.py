# LocalViT, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/localvit.py", "../_base_/boats_paper.py"]
