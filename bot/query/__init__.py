"""What can be asked for: one table of slots, and one of kinds. The rest of `bot` builds on these."""
