_base_ = ["../_base_/classifiers/vgg16.py", "../_base_/boats_paper.py"]
