# YOLOv5l + IEFR-FPN.
_base_ = "./yolov5l_ssdd.py"

model = dict(neck=dict(_delete_=True, type="IEFRFPN", c2f=False, iem_ratio=0.6875, fine_ratio=0.5))
