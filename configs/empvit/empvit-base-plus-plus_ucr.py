_base_ = ["../_base_/classifiers/empvit-base-plus-plus.py", "../_base_/ucr.py"]
