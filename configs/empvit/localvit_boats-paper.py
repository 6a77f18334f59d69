_base_ = ["../_base_/classifiers/localvit.py", "../_base_/boats_paper.py"]
