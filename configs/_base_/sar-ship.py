# Put this in place of ssdd.py in a config's _base_.
_base_ = "./ssdd.py"

# Neither release has a split, so ShipDataset divides it 7:2:1 with this seed.
data = dict(data_root="data/SAR-Ship-Dataset", split_seed=0)
train_dataloader = dict(dataset=data)
val_dataloader = dict(dataset=data)
test_dataloader = dict(dataset=data)
