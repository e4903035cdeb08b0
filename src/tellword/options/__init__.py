"""Each command's options, declared once. These modules import no numerical library."""
