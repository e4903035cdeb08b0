"""Why a model is worse on new rows, and what would help. docs/models.md gives the method."""
