_base_ = ["../_base_/classifiers/empvit-base.py", "../_base_/boats.py"]
