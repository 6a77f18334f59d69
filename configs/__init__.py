"""The installed configs; see `mmship.training.configs` for look-up by name."""
