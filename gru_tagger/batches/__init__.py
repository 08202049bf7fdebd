"""From labelled documents to padded batches: examples, rows, variation and padding."""
