"""Training on MMEngine's Runner, for both projects."""
