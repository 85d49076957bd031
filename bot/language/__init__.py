"""A sentence into a `Reading`: scan it, match the grammar's patterns, and settle what is meant."""
