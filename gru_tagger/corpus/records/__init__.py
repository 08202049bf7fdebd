"""The record that most formats yield: a value as JSON holds it, with its line.

`shapes` makes an object of each, `fields` finds its text, tokens, tags or spans, and `content`
gathers a file's records as tagged tokens or as span records.
"""
