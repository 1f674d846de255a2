"""What a problem is: a model with its notation, or a grid."""
