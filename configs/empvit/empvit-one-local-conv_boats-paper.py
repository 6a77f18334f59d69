_base_ = ["../_base_/classifiers/empvit-one-local-conv.py", "../_base_/boats_paper.py"]
