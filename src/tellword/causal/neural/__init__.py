"""Embeddings trained to predict treatment and outcome (Veitch et al. 2020). All need torch."""
