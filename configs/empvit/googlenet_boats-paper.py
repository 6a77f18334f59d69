_base_ = ["../_base_/classifiers/googlenet.py", "../_base_/boats_paper.py"]
