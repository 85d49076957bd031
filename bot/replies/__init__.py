"""The wording of replies: one catalogue a language, and the lines made from it."""
