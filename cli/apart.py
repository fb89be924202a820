"""Running a user's file without letting it disturb the command."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout


@contextmanager
def set_apart() -> Iterator[None]:
    """The user's code must not print into the JSON, parse our flags, or move our output files."""
    arguments, real_stdout, descriptor = sys.argv, sys.stdout, os.dup(1)
    sys.argv = sys.argv[:1]
    os.dup2(2, 1)
    try:
        with chdir("."), redirect_stdout(sys.stderr):
            yield
        real_stdout.flush()
    finally:
        os.dup2(descriptor, 1)
        os.close(descriptor)
        sys.argv = arguments
