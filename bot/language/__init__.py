"""Sentences into patches: a lexicon as data, one scanner for quantities, and rules over spans."""
