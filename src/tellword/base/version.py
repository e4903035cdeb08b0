"""The release and the version of the JSON that commands print."""

__version__ = "0.2.0"
JSON_FORMAT = 1
