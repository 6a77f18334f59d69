_base_ = ["../_base_/classifiers/empvit-multi-path.py", "../_base_/boats_paper.py"]
