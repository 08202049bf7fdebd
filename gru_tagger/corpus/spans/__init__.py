"""From spans as tools export them to documents.

`given` has the values. A file's records pass through `token_positions`, `offsets`, `pieces` and,
with those of the other files, `repeats`; then `documents` trims them and resolves overlaps.
"""
