"""The five interpretable embeddings that Bourgeade et al. (2021) compare. See docs/spaces.md."""
