_base_ = ["../_base_/classifiers/densenet121.py", "../_base_/ucr.py"]
