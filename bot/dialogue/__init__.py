"""The conversation: an Event in, a Reply out. It knows nothing of Telegram or the terminal."""
