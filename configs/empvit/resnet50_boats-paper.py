# ResNet-50, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/resnet50.py", "../_base_/boats_paper.py"]
