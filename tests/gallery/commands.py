"""Runs the command line in this process, which saves Python's start. The daemon that it talks to is a real one."""

import json
import os
from typing import NamedTuple
from unittest.mock import patch

from kiosk.cli.main import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


class Commands:
    def __init__(self, env, capsys):
        self._env, self._capsys = env, capsys

    def run(self, *arguments, **env):
        with patch.dict(os.environ, self._env | {name: str(value) for name, value in env.items()}):
            status = main(list(map(str, arguments)))
        return Done(status, *self._capsys.readouterr())

    def __call__(self, *arguments, **env):
        """What it printed."""
        done = self.run(*arguments, **env)
        assert done.status == 0, done.err
        return done.out

    def records(self, *arguments, **env):
        return [json.loads(line) for line in self(*arguments, "--json", **env).splitlines()]

    def ids(self, **env):
        return sorted(person["id"] for person in self.records("people", "list", **env))

    def refusal(self, *arguments, **env):
        """Its one line."""
        done = self.run(*arguments, **env)
        assert (done.status, done.err.count("\n"), "unexpected" in done.err) == (2, 1, False), done
        return done.err
