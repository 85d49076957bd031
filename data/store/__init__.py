"""SQLite: `places.db`, which can be rebuilt, and `users.db`, which cannot."""
