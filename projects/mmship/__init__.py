"""What ship detection and boat classification share: OpenMMLab set-up, training, model files, tables."""

__version__ = "0.4.0"
