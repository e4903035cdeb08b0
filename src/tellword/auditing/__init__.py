"""The audit: probes, cue tests, verdicts and repair."""
