_base_ = ["../_base_/classifiers/vit-base.py", "../_base_/boats_paper.py"]
