"""Names and regular expressions that overrule the network. Only `matching` needs TensorFlow."""
