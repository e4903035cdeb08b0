"""The quick benchmarks, one after another. `--only` picks some by name."""

import subprocess
import sys
from pathlib import Path

from common import arguments

PARTS = {
    "probe_accuracy": [],
    "planted": [],
    "verdicts": [],
    "effects": ["--only", "peerread", "--draws", "30"],
    "speed": [],
}

if __name__ == "__main__":
    given = arguments(__doc__, only=",".join(PARTS))
    for name in given.only.split(","):
        print(f"\n## {name}", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script, given.data, *PARTS[name]], check=True)
