"""Makes the bundled models importable as `gru_tagger.saved_models`."""
