"""The relay between members. It holds what people chose to share, and neither reads nor searches it."""
