_base_ = ["../_base_/classifiers/crossvit.py", "../_base_/ucr_224.py"]
