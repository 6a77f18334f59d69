"""MPViT and EMPViT."""
