_base_ = ["../_base_/classifiers/empvit-base-plus.py", "../_base_/boats_paper.py"]
