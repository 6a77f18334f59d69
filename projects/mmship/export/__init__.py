"""Export through MMDeploy, checked against PyTorch."""
