"""The training data of the bundled English models. `english.mixture` writes it."""
