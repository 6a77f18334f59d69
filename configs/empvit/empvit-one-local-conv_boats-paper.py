# EMPViT-Base with one local convolution, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/empvit-one-local-conv.py", "../_base_/boats_paper.py"]
