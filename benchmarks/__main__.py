"""`python -m benchmarks COMMAND`: runs the module of that name."""

import runpy
import sys
from pathlib import Path


def commands() -> list[str]:
    """The modules that can be run. They are read, not imported: most need heavy libraries."""
    return sorted(
        path.stem
        for path in Path(__file__).parent.glob("[a-z]*.py")
        if '\nif __name__ == "__main__":' in path.read_text(encoding="utf-8")
    )


def main() -> None:
    command = sys.argv.pop(1) if sys.argv[1:] else ""
    if command not in commands():
        print(f"usage: python -m benchmarks {{{','.join(commands())}}} [--help]")
        sys.exit(0 if command in ("-h", "--help") else 2)
    runpy.run_module(f"benchmarks.{command}", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
