# DeepViT, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/deepvit.py", "../_base_/boats_paper.py"]
