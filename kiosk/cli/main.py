"""Finds the commands, runs one, and turns a fault into one line and exit status 2."""

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn, TypeAlias

from kiosk.cli import commands
from kiosk.cli.output import ERROR, warn
from kiosk.errors import KioskError

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        warn(f"{self.prog}: {message} (see {self.prog} --help)")
        raise SystemExit(ERROR)


def build_parser() -> Parser:
    parser = Parser(prog="kiosk", description="Enrol and verify people by the 3D shape of their face.")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(choices)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # Our arrays are small: a thread pool costs more to start and to spin than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    arguments = build_parser().parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except KioskError as error:
        warn(f"kiosk: {error}")
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        warn(f"kiosk: {error.filename}: {error.strerror}" if error.filename else f"kiosk: {error}")
    except KeyboardInterrupt:
        return 130
    except Exception as error:  # Python's own status, 1, would read as "no match"
        if os.environ.get("KIOSK_DEBUG"):
            raise
        warn(f"kiosk: unexpected {type(error).__name__}; set KIOSK_DEBUG=1 to see where")
    return ERROR
