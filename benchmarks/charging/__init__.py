"""The fit of `tools/outlooks.toml` to metered sessions, and its scores."""
