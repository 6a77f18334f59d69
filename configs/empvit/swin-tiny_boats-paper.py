# Swin-tiny, for your boats, with the paper's recipe.
_base_ = ["../_base_/classifiers/swin-tiny.py", "../_base_/boats_paper.py"]
