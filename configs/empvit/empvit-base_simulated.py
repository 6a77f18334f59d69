# The shipped classifier: EMPViT-Base, on simulated boats only.
_base_ = "./empvit-base_boats.py"

simulated = dict(type="SimulatedBoatDataset")
train_dataloader = dict(dataset=simulated)
val_dataloader = dict(dataset=simulated)
test_dataloader = dict(dataset=simulated)
half_precision_file = True  # halves the size of the package
