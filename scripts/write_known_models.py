"""Write the models' ids that the TypeScript recorder may send as labels."""

import json
from pathlib import Path

from response_feedback.recording.pricing.known_models import RELEASE, listed_names

FILE = Path(__file__).parents[1] / "web/server/known-models.js"


def known_models() -> str:
    prefix, names = listed_names()
    listed = "\n".join(sorted(names))
    return (
        "// Written from the price list by `make known-models`.\n"
        f"export const PREFIX = new RegExp({json.dumps(prefix.pattern)});\n"
        f"export const RELEASE = new RegExp({json.dumps(RELEASE.pattern)});\n"
        f'export const NAMES = new Set(`{listed}`.split("\\n"));\n'
    )


if __name__ == "__main__":
    FILE.write_text(known_models())
