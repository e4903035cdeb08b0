"""`tellword space`: train spaces, look inside them, judge them and convert them."""

from tellword.space.converting import convert
from tellword.space.scoring import intrusion, score
from tellword.space.showing import show
from tellword.space.training import train

__all__ = ["convert", "intrusion", "score", "show", "train"]
