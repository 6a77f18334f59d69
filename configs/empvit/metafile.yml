# Written by benchmarks/make_tables.py.
Collections:
- Name: EMPViT
  README: projects/empvit/README.md
Models:
- Name: cait_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/cait_boats-paper.py
  Metadata:
    Parameters: 46533000
    FLOPs: 18653000000
- Name: cnn1d_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/cnn1d_boats-paper.py
  Metadata:
    Parameters: 260000
    FLOPs: 18000000
- Name: crossvit_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/crossvit_boats-paper.py
  Metadata:
    Parameters: 26281000
    FLOPs: 10144000000
- Name: deepvit_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/deepvit_boats-paper.py
  Metadata:
    Parameters: 21656000
    FLOPs: 9231000000
- Name: densenet121_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/densenet121_boats-paper.py
  Metadata:
    Parameters: 6958000
    FLOPs: 5666000000
- Name: empvit-base-plus-plus_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/empvit-base-plus-plus_boats-paper.py
  Metadata:
    Parameters: 3135000
    FLOPs: 2104000000
- Name: empvit-base-plus_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/empvit-base-plus_boats-paper.py
  Metadata:
    Parameters: 2672000
    FLOPs: 1804000000
- Name: empvit-base_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/empvit-base_boats-paper.py
  Metadata:
    Parameters: 2305000
    FLOPs: 1547000000
- Name: empvit-multi-path_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/empvit-multi-path_boats-paper.py
  Metadata:
    Parameters: 5681000
    FLOPs: 3572000000
- Name: empvit-one-local-conv_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/empvit-one-local-conv_boats-paper.py
  Metadata:
    Parameters: 2299000
    FLOPs: 1541000000
- Name: googlenet_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/googlenet_boats-paper.py
  Metadata:
    Parameters: 5604000
    FLOPs: 2995000000
- Name: localvit_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/localvit_boats-paper.py
  Metadata:
    Parameters: 50170000
    FLOPs: 20332000000
- Name: mobilenetv2_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/mobilenetv2_boats-paper.py
  Metadata:
    Parameters: 2229000
    FLOPs: 599000000
- Name: mpvit-tiny_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/mpvit-tiny_boats-paper.py
  Metadata:
    Parameters: 5628000
    FLOPs: 3271000000
- Name: resnet50_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/resnet50_boats-paper.py
  Metadata:
    Parameters: 23516000
    FLOPs: 8174000000
- Name: swin-tiny_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/swin-tiny_boats-paper.py
  Metadata:
    Parameters: 27522000
    FLOPs: 8980000000
- Name: vgg16_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/vgg16_boats-paper.py
  Metadata:
    Parameters: 134285000
    FLOPs: 30932000000
- Name: vit-base_boats-paper
  In Collection: EMPViT
  Config: configs/empvit/vit-base_boats-paper.py
  Metadata:
    Parameters: 85802000
    FLOPs: 33695000000
