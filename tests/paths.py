"""Where the build and the outside material are. Each can be moved by an environment variable."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SWIZZLE_BUILD", ROOT / "build")).resolve()
SETS = Path(os.environ.get("SWIZZLE_SETS", ROOT / "build" / "sets")).resolve()
PIGLIT = Path(os.environ.get("SWIZZLE_PIGLIT", f"/usr/lib/{os.uname().machine}-linux-gnu/piglit")).resolve()
SWIZZLE = BUILD / "bin" / "swizzle"
