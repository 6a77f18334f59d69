_base_ = ["../_base_/classifiers/empvit-multi-path.py", "../_base_/ucr.py"]
