"""Describe each command's flags. Prints JSON."""

import json
from argparse import ArgumentParser
from importlib import import_module

from response_feedback_cli.main import COMMANDS


def flags_of(command):
    parser = ArgumentParser()
    import_module(f"response_feedback_cli.commands.{command}").configure(parser)
    return {
        flag: {
            "required": action.required,
            "nargs": action.nargs,
            "choices": list(action.choices or ()),
            "default": repr(action.default),
        }
        for action in parser._actions
        for flag in action.option_strings
    }


print(json.dumps({command: flags_of(command) for command in COMMANDS}))
