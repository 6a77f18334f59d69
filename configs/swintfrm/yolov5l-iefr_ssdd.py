_base_ = "./yolov5l_ssdd.py"

model = dict(neck=dict(_delete_=True, type="IEFRFPN", c2f=False))
