"""The host side of pistub: the GDB helper, the emulated board and the command."""

from pathlib import Path

VERSION = "1.0"

# A checkout, or an installed copy, which has the same layout but no Makefile.
ROOT = Path(__file__).resolve().parents[2]
IN_CHECKOUT = (ROOT / "Makefile").exists()
