"""Sizes past which input is refused. docs/input.md states them."""

TEXT_CHARACTERS = 1_000_000
LINE_CHARACTERS = 20_000_000
COLUMNS = 5_000
CLASSES = 1_000
JSON_DEPTH = 100
# Compressed input may grow to FREE_BYTES, and past that to EXPANSION times its own size.
FREE_BYTES = 64 * 2**20
EXPANSION = 200
SHEET_CELLS = 50_000_000
