"""`python -m lvida_gui` is the `lvida` command."""

import sys

from lvida_gui.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
