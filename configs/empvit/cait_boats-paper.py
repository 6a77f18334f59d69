_base_ = ["../_base_/classifiers/cait.py", "../_base_/boats_paper.py"]
