"""The neural text models of Veitch et al. Only `model` can be imported without torch."""
