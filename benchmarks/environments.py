"""Virtual environments outside the checkout, so that each program runs as its users have it."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.places import REPOSITORY, cache_folder, scratch_folder
from benchmarks.reporting import say


def environment(name: str, requirement: str, *options: str) -> Path:
    """An environment on this interpreter with `requirement` installed, and its bytecode compiled."""
    folder = cache_folder("environments") / f"{name}-{sys.implementation.cache_tag}"
    if not (folder / "bin" / "python").exists():
        say(f"Making an environment for {name}")
        _uv("venv", "--clear", "--python", sys.executable, str(folder))
    _uv("pip", "install", "--python", str(folder), "--compile-bytecode", *options, requirement)
    return folder


def harkback_environment() -> Path:
    """This checkout, built into a wheel and installed from it."""
    with scratch_folder() as built:
        _uv("build", "--wheel", "--out-dir", built, str(REPOSITORY))
        (wheel,) = Path(built).glob("*.whl")
        return environment("harkback", str(wheel), "--reinstall-package", "harkback")


def bare_variables(home: Path | str) -> dict[str, str]:
    """Nothing of the caller's settings reaches a measured program, and it writes only under `home`."""
    return {"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8"}


def _uv(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)
