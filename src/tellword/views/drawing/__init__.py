"""The renderers. Each draws any page of blocks, and knows nothing of results."""
