# The paper's recipe: 224 px pseudo-colour, augmented images, Adam at 0.01 with cosine decay.
_base_ = "./boats.py"

encode = [
    dict(type="JoinViews", scaling="unit"),
    dict(type="GASF", size=224, scaling="unit"),
    dict(type="ColourField", detail=False),
]
train_pipeline = [dict(type="RandomViews"), *encode, dict(type="AugmentImage"), dict(type="PackField")]
test_pipeline = [*encode, dict(type="PackField")]
# The training part of 14,400 balanced images split 3:1:1.
train_dataloader = dict(batch_size=32, num_workers=2, dataset=dict(epoch_size=8640, pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

train_cfg = dict(max_epochs=300)
optim_wrapper = dict(_delete_=True, type="OptimWrapper", optimizer=dict(type="Adam", lr=0.01, betas=(0.9, 0.999)))
param_scheduler = [dict(type="CosineAnnealingLR")]
