# The shipped classifier: EMPViT-Base, on simulated boats only.
_base_ = "./empvit-base_boats.py"

simulated = dict(type="SimulatedBoatDataset")
train_dataloader = dict(dataset=simulated)
val_dataloader = dict(dataset=simulated)
test_dataloader = dict(dataset=simulated)
# The validation boats measure 3 to 6.5 m by 0.6 to 1.7 m as they pass, and kayaks up to 0.5 m across.
small_boat = dict(length_m=[2.6, 7.5], beam_m=[0.5, 2.5])
class_sizes = dict(alloy=small_boat, inflatable=small_boat, pe=small_boat, wooden=small_boat)
half_precision_file = True  # halves the size of the package
