_base_ = ["../_base_/classifiers/resnet50.py", "../_base_/boats_paper.py"]
