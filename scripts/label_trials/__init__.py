"""The measurements of `few_labels.py`."""
