"""The Telegram front end: updates into events, replies into messages."""
