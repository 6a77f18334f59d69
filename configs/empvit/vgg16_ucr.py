# VGG-16, for a UCR set.
_base_ = ["../_base_/classifiers/vgg16.py", "../_base_/ucr_224.py"]
