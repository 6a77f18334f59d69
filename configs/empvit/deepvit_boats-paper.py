_base_ = ["../_base_/classifiers/deepvit.py", "../_base_/boats_paper.py"]
