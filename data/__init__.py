"""Places, their store, and the ways in which they arrive."""
