_base_ = ["../_base_/classifiers/crossvit.py", "../_base_/boats_paper.py"]
