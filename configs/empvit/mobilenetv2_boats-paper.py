_base_ = ["../_base_/classifiers/mobilenetv2.py", "../_base_/boats_paper.py"]
