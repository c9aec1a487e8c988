"""Import Python names, and describe what a program can do with each. Prints JSON.

Standard input holds the names. A name that is gone is left out of the answer.
"""

import inspect
import json
import sys
from contextlib import suppress
from pkgutil import resolve_name

OUR_PACKAGES = ("response_feedback", "handlers", "stacks")
_PLAIN_VALUES = (str, int, float, type(None))


def describe(found):
    described = {"parameters": parameters(found) if is_ours(found) else None}
    if inspect.isclass(found) and is_ours(found):
        described["members"] = {
            name: parameters(getattr(found, name, None)) for name in members(found)
        }
    return described


def is_ours(found):
    return str(getattr(found, "__module__", "")).startswith(OUR_PACKAGES)


def members(kind):
    """With what an instance gets from its constructor, and a record's or a model's fields."""
    names = {*getattr(kind, "model_fields", ())}
    for base in filter(is_ours, kind.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base)}
        names |= {*getattr(base, "__static_attributes__", ())}
    return sorted(name for name in names if not name.startswith("_"))


def parameters(found):
    """A record's are its fields, in order."""
    try:
        signature = inspect.signature(found)
    except (TypeError, ValueError):
        return None
    return [
        {
            "name": one.name,
            "kind": one.kind.name,
            "is_optional": one.default is not one.empty or one.kind.name.startswith("VAR_"),
            "default": repr(one.default) if isinstance(one.default, _PLAIN_VALUES) else None,
        }
        for one in signature.parameters.values()
    ]


answer = {}
for name in json.load(sys.stdin):
    with suppress(ModuleNotFoundError, AttributeError):
        answer[name] = describe(resolve_name(name))
print(json.dumps(answer))
