"""Text to tokens, tokens to features and windows: TensorFlow functions that all paths share."""
