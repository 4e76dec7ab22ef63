"""Seeing Harkback work before connecting it to anything."""

import tempfile
from pathlib import Path

import typer

app = typer.Typer()


@app.command(rich_help_panel="Set up")
def demo() -> None:
    """Run the whole loop on a temporary store, explained as it goes."""
    from harkback.cli import tour

    with tempfile.TemporaryDirectory(prefix="harkback-demo-") as folder:
        tour.run(Path(folder))
