"""The conversation's logic: an act in, an outcome out. It holds no wording, and knows no front end."""
