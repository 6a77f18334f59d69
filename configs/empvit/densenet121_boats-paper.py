# DenseNet-121, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/densenet121.py", "../_base_/boats_paper.py"]
