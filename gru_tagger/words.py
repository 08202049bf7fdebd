"""What the network sees of a word besides its table rows."""

# A zero byte, the word, and zeros after it. A longer word keeps its first and last EDGE_BYTES.
EDGE_BYTES = 7
SPELLING_BYTES = 2 * EDGE_BYTES + 2

# Spaces are no feature, but "Oslo - Bergen" is not "Oslo-Bergen": such a hyphen reads as a dash.
HYPHEN, DASH = "-", "\u2013"

# A word's shape has bit i set if pattern i matches all of it.
SHAPE_PATTERNS = (r"\p{Lu}.*", r".+\p{Lu}.*", r".*\p{Ll}.*", r".*\p{N}.*", r"[\p{P}\p{S}].*")
LINE_START = 1 << len(SHAPE_PATTERNS)  # one more bit, for the first word of a line
