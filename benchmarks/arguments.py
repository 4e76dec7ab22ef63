"""What every command's line has in common."""

import argparse
import os
from pathlib import Path


def parser(command: str, description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(f"python -m benchmarks {command}", description=description)
    arguments.add_argument(
        "--data", required=True, type=_data_folder, metavar="FOLDER", help="the labelled conversations"
    )
    return arguments


def add_part(arguments: argparse.ArgumentParser) -> None:
    arguments.add_argument("--part", choices=("held_out", "fit", "all"), default="held_out")


def add_jobs(arguments: argparse.ArgumentParser) -> None:
    arguments.add_argument("--jobs", type=positive, default=os.cpu_count(), help="processes to use")


def positive(value: str) -> int:
    if int(value) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(value)


def _data_folder(value: str) -> Path:
    if not Path(value, "unrelated-prompts.txt").is_file():
        raise argparse.ArgumentTypeError(f"{value} has no unrelated-prompts.txt; see docs/benchmarks.md")
    return Path(value).resolve()
