# VGG-16, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/vgg16.py", "../_base_/boats_paper.py"]
