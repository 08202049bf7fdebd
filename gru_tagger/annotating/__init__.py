"""Help with annotating: which texts to label next, and which labels are likely wrong."""
