"""`make test-windows`: sessions played in the real window under Wine, and then the quick tests.

`make test-installer` runs a third part, which tries the installer in dist/.

Usage: python -m tests.windows FOLDER [--only sessions|suite|installer] [PYTEST ARGUMENTS]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from tests.windows.wine import Wine

# The tests' helpers come last on the path, so that the project is imported as installed.
PYTEST = "import os, sys; sys.path.append(os.getcwd()); import pytest; sys.exit(pytest.main())"
SUITE_OPTIONS = [
    "--override-ini=pythonpath=",
    "-p",
    "tests.windows.limits",
    "-n2",
    "--dist=worksteal",
]


def run_on_linux(wine, files, arguments):
    """Linux plays the user, since only it can send input through the X server."""
    wine.screenshots.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "pytest", *sorted(Path(__file__).parent.glob(files))]
    status = subprocess.call([*command, *arguments], env=os.environ | {"WINE_DIR": wine.folder})
    print(f"Screenshots: {wine.screenshots}", flush=True)
    return status


def play_sessions(wine, arguments):
    return run_on_linux(wine, "played_*.py", arguments)


def try_installer(wine, arguments):
    return run_on_linux(wine, "installed.py", ["--exitfirst", *arguments])


def run_suite(wine, arguments):
    # Python under Wine cannot use a Linux terminal or file as a stream, so it is given pipes.
    with subprocess.Popen(
        ["wine", wine.python.program, "-u", "-c", PYTEST, *SUITE_OPTIONS, *arguments],
        cwd=wine.source,
        env=wine.environment | {"QT_QPA_PLATFORM": "offscreen"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as suite:
        suite.stdin.close()
        while output := suite.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return suite.returncode


def main():
    parts = {"sessions": play_sessions, "suite": run_suite, "installer": try_installer}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    options, arguments = parser.parse_known_args()
    wine = Wine(options.folder.resolve())
    wine.folder.mkdir(parents=True, exist_ok=True)
    chosen = [options.only] if options.only else ["sessions", "suite"]
    try:
        if options.only != "installer":
            wine.set_up()
        failed = [name for name in chosen if parts[name](wine, arguments) != 0]
    finally:
        wine.stop()
    if failed:
        sys.exit(f"Failed under Wine: {' and '.join(failed)}.")


if __name__ == "__main__":
    main()
