"""Why a model is worse on new rows, and what would help. docs/diagnose.md gives the method."""
