"""Callbacks, the default recipe, fine-tuning and distillation."""
