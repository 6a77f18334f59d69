"""GASF + EMPViT: small-boat classification from laser scans."""
