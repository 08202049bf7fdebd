"""Transformers as teachers: tuning one on gold, and labelling plain text with it."""
