"""Speech into text, on this machine."""
