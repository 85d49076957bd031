"""Thin decoders. Each turns a file into records of text; nothing here validates a place."""
