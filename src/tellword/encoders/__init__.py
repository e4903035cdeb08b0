"""The one way to pretrained models: loading them, devices, pooling and cached embeddings."""
