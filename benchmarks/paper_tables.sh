#!/usr/bin/env bash
# The papers' full-size tables, for a GPU. Run it again to resume.
# usage: paper_tables.sh SSDD SAR_SHIP_DATASET BOATS OUT [benchmark's flags]; give - for a set that you lack.
set -uo pipefail
ssdd=$1 sar_ship=$2 boats=$3 out=$4
shift 4

detectors=({yolov5l,shipnet-l,faster-rcnn,libra-rcnn,cascade-rcnn,cr2a-net,dapn,fcos,centernet,centernet-pp}_ssdd
    {ssd512,retinanet,yolov4,rtmdet-tiny,shipnet-n,cfar}_ssdd)
ablation=(yolov5l-{c2f,c2f-gcph,swin,iefr}_ssdd)
classifiers=({mpvit-tiny,empvit-base,empvit-base-plus,empvit-base-plus-plus,empvit-multi-path}_boats-paper
    {empvit-one-local-conv,vgg16,resnet50,googlenet,densenet121,mobilenetv2,vit-base,swin-tiny}_boats-paper
    {localvit,deepvit,cait,crossvit,cnn1d}_boats-paper)

status=0
[ "$ssdd" = - ] || mmship benchmark "${detectors[@]}" "${ablation[@]}" --data "$ssdd" --out "$out/ssdd" "$@" || status=2
[ "$sar_ship" = - ] || mmship benchmark "${detectors[@]}" "${ablation[@]}" --data "$sar_ship" --out "$out/sar-ship" "$@" || status=2
[ "$boats" = - ] || mmship benchmark "${classifiers[@]}" --data "$boats" --out "$out/boats" "$@" || status=2
exit $status
