_base_ = ["../_base_/classifiers/mpvit-tiny.py", "../_base_/ucr.py"]
