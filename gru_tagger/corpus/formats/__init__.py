"""A file for each annotation format, and what the formats with a token a row share."""
