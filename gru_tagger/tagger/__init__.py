"""The tagger: batches for training, prediction, the model folder and exports."""
