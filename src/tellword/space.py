"""`tellword space`: train spaces, look inside them, judge them and convert them."""

from tellword.commands.space_convert import convert
from tellword.commands.space_intrusion import intrusion
from tellword.commands.space_score import score
from tellword.commands.space_show import show
from tellword.commands.space_train import train

__all__ = ["convert", "intrusion", "score", "show", "train"]
