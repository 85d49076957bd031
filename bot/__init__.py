"""Front ends, the dialogue and its language. Nothing here is public API."""
