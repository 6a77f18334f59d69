# Written by benchmarks/make_tables.py.
Collections:
- Name: SwinT-FRM-ShipNet
  README: projects/swintfrm/README.md
Models:
- Name: cascade-rcnn_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/cascade-rcnn_ssdd.py
  Metadata:
    Parameters: 88144000
    FLOPs: 297622000000
- Name: centernet-pp_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/centernet-pp_ssdd.py
  Metadata:
    Parameters: 20157000
    FLOPs: 65069000000
- Name: centernet_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/centernet_ssdd.py
  Metadata:
    Parameters: 20321000
    FLOPs: 64602000000
- Name: cfar_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/cfar_ssdd.py
  Metadata:
    Parameters: 0
    FLOPs: 0
- Name: cr2a-net_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/cr2a-net_ssdd.py
  Metadata:
    Parameters: 88806000
    FLOPs: 302548000000
- Name: dapn_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/dapn_ssdd.py
  Metadata:
    Parameters: 63913000
    FLOPs: 349609000000
- Name: faster-rcnn_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/faster-rcnn_ssdd.py
  Metadata:
    Parameters: 60340000
    FLOPs: 242023000000
- Name: fcos_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/fcos_ssdd.py
  Metadata:
    Parameters: 51105000
    FLOPs: 217242000000
- Name: libra-rcnn_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/libra-rcnn_ssdd.py
  Metadata:
    Parameters: 60603000
    FLOPs: 245484000000
- Name: retinanet_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/retinanet_ssdd.py
  Metadata:
    Parameters: 55322000
    FLOPs: 223374000000
- Name: rtmdet-tiny_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/rtmdet-tiny_ssdd.py
  Metadata:
    Parameters: 4873000
    FLOPs: 15945000000
- Name: shipnet-l_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/shipnet-l_ssdd.py
  Metadata:
    Parameters: 64483000
    FLOPs: 124721000000
- Name: shipnet-n_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/shipnet-n_ssdd.py
  Metadata:
    Parameters: 909000
    FLOPs: 3087000000
  Results:
  - Task: Object Detection
    Dataset: SSDD
    Metrics:
      box AP: 69.6
      box AP50: 97.7
  Weights: projects/swintfrm/weights/shipnet-n_ssdd.safetensors
- Name: ssd512_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/ssd512_ssdd.py
  Metadata:
    Parameters: 24386000
    FLOPs: 175083000000
- Name: yolov4_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/yolov4_ssdd.py
  Metadata:
    Parameters: 63916000
    FLOPs: 136497000000
- Name: yolov5l-c2f-gcph_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/yolov5l-c2f-gcph_ssdd.py
  Metadata:
    Parameters: 80287000
    FLOPs: 222897000000
- Name: yolov5l-c2f_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/yolov5l-c2f_ssdd.py
  Metadata:
    Parameters: 73295000
    FLOPs: 176841000000
- Name: yolov5l-iefr_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/yolov5l-iefr_ssdd.py
  Metadata:
    Parameters: 53479000
    FLOPs: 93887000000
- Name: yolov5l-swin_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/yolov5l-swin_ssdd.py
  Metadata:
    Parameters: 50063000
    FLOPs: 108054000000
- Name: yolov5l_ssdd
  In Collection: SwinT-FRM-ShipNet
  Config: configs/swintfrm/yolov5l_ssdd.py
  Metadata:
    Parameters: 46138000
    FLOPs: 107635000000
