"""Local stand-ins for Lambda and its dependencies, with instruments."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
