"""Examples, icons and other files that ship with LV-IDA Studio."""

from pathlib import Path


def manual_folder() -> Path:
    """The pages of the manual: inside this package once it is built, and docs/ in a checkout."""
    package = Path(__file__).parent
    return package / "docs" if (package / "docs").is_dir() else package.parents[1] / "docs"
