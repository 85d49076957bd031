"""Outside services. Feeds fetch files for the import pipeline; the rest answer one question at a time."""
