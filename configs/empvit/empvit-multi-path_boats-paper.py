# EMPViT-Base with MPViT's several paths, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/empvit-multi-path.py", "../_base_/boats_paper.py"]
