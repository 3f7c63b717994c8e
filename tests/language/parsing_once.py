"""For tests that compile many variants of the same long game."""

from functools import partial

import pytest

from referee.language import compiler

_PARSED = {}


@pytest.fixture(autouse=True)
def parse_each_file_once(monkeypatch):
    monkeypatch.setattr(compiler, "try_compile", partial(compiler.try_compile, parsed=_PARSED))
