"""Training the bundled models on their mixture."""
