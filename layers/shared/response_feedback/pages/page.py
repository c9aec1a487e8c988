"""An HTML page, and a content security policy that allows its own style and script alone."""

import base64
import hashlib
from typing import NamedTuple

_STYLE = """
:root { color-scheme: light dark; background: light-dark(#f6f7f9, #12151b) }
body { max-width: 1200px; margin: auto; padding: 10px 12px 40px; font-family: system-ui, sans-serif;
  color: light-dark(#1a1f29, #e8ebf0) }
"""
_HTML = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
{body}
{script}
</html>
"""


class Page(NamedTuple):
    html: str
    policy: str


def page(title: str, body: str, script: str = "", *, may_call_api: bool = False) -> Page:
    """All three texts are taken as markup."""
    directives = [
        "default-src 'none'",
        f"style-src {_hash_of(_STYLE)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
    ]
    if script:
        directives += [f"script-src {_hash_of(script)}", "require-trusted-types-for 'script'"]
    if may_call_api:
        directives.append("connect-src 'self'")
    policy = "; ".join(directives)
    tag = f'<script type="module">{script}</script>' if script else ""
    html = _HTML.format(policy=policy, title=title, style=_STYLE, body=body, script=tag)
    # This directive has no effect in a <meta>.
    return Page(html, f"{policy}; frame-ancestors 'none'")


def _hash_of(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
