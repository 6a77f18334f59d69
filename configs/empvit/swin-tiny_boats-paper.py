_base_ = ["../_base_/classifiers/swin-tiny.py", "../_base_/boats_paper.py"]
