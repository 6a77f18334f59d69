"""One reader for each label format. All give boxes in 0-based pixels."""
