"""Loading a Hugging Face model by its name or from its folder."""

from typing import Any

from tellword.base.errors import TellwordError, require


def load_encoder(name: str, head: str = "AutoModel") -> tuple[Any, Any]:
    """The tokenizer and the model, in 32-bit floats, for a name on the Hub or a folder."""
    torch = require("torch", "neural", f"The model {name!r}")
    transformers = require("transformers", "neural", f"The model {name!r}")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        with torch.random.fork_rng([]):
            torch.manual_seed(0)  # For the parts that the checkpoint lacks.
            model = getattr(transformers, head).from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise TellwordError(
            f"Could not load the model {name!r}: {str(error).strip().splitlines()[0]} "
            "Give the name of an encoder on the Hugging Face Hub, or a folder that holds one."
        ) from error
    return tokenizer, model.eval()
