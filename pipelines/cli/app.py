"""The `gridhealth` command. Each subcommand imports its work when called, which keeps `--help` quick."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from data_contracts.errors import InputError
from models.profile import Profile
from resources.location import home_folder

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
models = typer.Typer(rich_markup_mode=None)
app.add_typer(models, name="models")

Families = Annotated[list[str] | None, typer.Option("--family", metavar="F", help="Only this family; may be repeated.")]
Budget = Annotated[Profile, typer.Option("--profile", help="The budget of epochs, trials, seeds and repeats.")]
Timezone = Annotated[str | None, typer.Option(metavar="Z", help="The zone of clock times, such as Europe/Berlin.")]


@app.callback()
def options(
    context: typer.Context,
    home: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The home; by default GRIDHEALTH_HOME, else ./gridhealth-home."),
    ] = None,
) -> None:
    """Tells a utility which high-voltage equipment needs attention."""
    context.obj = home


@app.command()
def demo(context: typer.Context, family: Families = None, profile: Budget = Profile.QUICK) -> None:
    """Simulate a fleet in ./gridhealth-demo, assess it and run the studies."""
    from pipelines.cli import runs

    raise typer.Exit(runs.demo(home_folder(context.obj, "gridhealth-demo"), family, profile))


@app.command()
def add(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", exists=True, help="Files or folders to copy.")],
    family: Annotated[str, typer.Option(metavar="F", help="The family of the equipment.")],
    name: Annotated[str, typer.Option(metavar="N", help="The campaign's name.")],
    timezone: Timezone = None,
) -> None:
    """Make a campaign from copies of your files."""
    from pipelines.cli import files

    files.add(home_folder(context.obj), paths, family, name, timezone)


@app.command()
def check(
    path: Annotated[Path, typer.Argument(exists=True, help="A campaign folder, or one file.")],
    family: Annotated[str | None, typer.Option(metavar="F", help="Needed where there is no manifest.")] = None,
    timezone: Timezone = None,
    rows: Annotated[bool, typer.Option("--rows", help="Print the readings as CSV.")] = False,
) -> None:
    """Validate a campaign or a file, and write nothing."""
    from pipelines.cli import files

    files.check(path, family, timezone, rows)


@app.command()
def run(
    context: typer.Context,
    family: Families = None,
    studies: Annotated[bool, typer.Option("--studies", help="Also rebuild the papers' tables.")] = False,
    no_train: Annotated[bool, typer.Option("--no-train", help="Assess with the stored models.")] = False,
    select: Annotated[
        list[str] | None, typer.Option(metavar="ASSETS", help="Only these, such as top_oil/forecasts.")
    ] = None,
    profile: Budget = Profile.QUICK,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="Fixes every split and training.")] = 0,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="Stands for now and hides later readings.")] = None,
) -> None:
    """Ingest, retrain, assess and report, as the night does."""
    from pipelines.cli import runs

    folder = home_folder(context.obj)
    raise typer.Exit(runs.run(folder, family, studies, not no_train, select, profile, seed, as_of))


@app.command()
def note(
    context: typer.Context,
    equipment_id: Annotated[str, typer.Argument(metavar="ID")],
    event: Annotated[str, typer.Argument(metavar="EVENT", help="Such as acknowledged, inspection, repair or retired.")],
    time: Annotated[str | None, typer.Option(metavar="T", help="When it happened, in UTC; by default now.")] = None,
    until: Annotated[str | None, typer.Option(metavar="T", help="When an acknowledgement ends.")] = None,
    label: Annotated[str | None, typer.Option(metavar="L", help="What an inspection found, such as T3 or N.")] = None,
    text: Annotated[str | None, typer.Option(metavar="WORDS", help="Why, or what was done.")] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who says so.")] = None,
    finding: Annotated[str | None, typer.Option(metavar="NAME", help="Only this finding, such as h2_level.")] = None,
    family: Annotated[str | None, typer.Option(metavar="F", help="Needed where two families share the id.")] = None,
) -> None:
    """Add a checked line to events.csv."""
    from pipelines.cli import notes

    cells = {"time": time, "until": until, "label": label, "note": text, "by": by, "finding": finding, "family": family}
    notes.add(home_folder(context.obj), equipment_id, event, cells)


@app.command()
def ui(context: typer.Context, port: Annotated[int, typer.Option(min=1, max=65535)] = 3000) -> None:
    """Serve the Dagster UI and daemon, on loopback."""
    from pipelines.cli import server

    server.serve(home_folder(context.obj), port)


@app.command()
def sql(context: typer.Context, query: str) -> None:
    """Query the lake with DuckDB; the result is CSV when piped."""
    from pipelines.cli import queries

    queries.show(home_folder(context.obj), query)


@app.command()
def loading(
    context: typer.Context,
    equipment_id: Annotated[str, typer.Argument(metavar="ID", help="A transformer with top-oil readings.")],
    load: Annotated[float, typer.Option(min=-3, max=3, metavar="PU", help="Current over rated current.")],
    hours: Annotated[float, typer.Option(min=0, max=744, metavar="H", help="How long it is held.")],
    ambient: Annotated[float, typer.Option(min=-70, max=70, metavar="C", help="The air's temperature, in °C.")],
) -> None:
    """Show what a load would do from a unit's last reading; the result is CSV when piped."""
    from pipelines.cli import loading

    loading.show(home_folder(context.obj), equipment_id, load, hours, ambient)


@models.callback(invoke_without_command=True)
def registry_options(context: typer.Context) -> None:
    """List the trained models, or go back to an earlier one."""
    if context.invoked_subcommand is None:
        list_models(context)


@models.command("list")
def list_models(context: typer.Context, family: Families = None) -> None:
    """Show every version with its scores; the result is CSV, with more columns, when piped."""
    from pipelines.cli import registry

    registry.show(home_folder(context.obj), family)


Output = Annotated[str, typer.Option(help="A further output of the family, such as risk. By default, its main model.")]


@models.command()
def rollback(
    context: typer.Context,
    family: str,
    to: Annotated[int | None, typer.Option(metavar="VERSION", help="By default, the one served before.")] = None,
    output: Output = "",
) -> None:
    """Serve an earlier version, and hold it until it is released."""
    from pipelines.cli import registry

    registry.roll_back(home_folder(context.obj), family, output, to)


@models.command()
def release(context: typer.Context, family: str, output: Output = "") -> None:
    """End a rollback's hold, so that a better candidate is promoted again."""
    from pipelines.cli import registry

    registry.release(home_folder(context.obj), family, output)


@app.command()
def fetch(
    context: typer.Context,
    dataset: Literal["ett"],
    source: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of the files' folder.")] = None,
) -> None:
    """Download public data, check its hash and add it as campaigns."""
    from pipelines.cli import files

    files.fetch_ett(home_folder(context.obj), source)


def main() -> None:
    """Run the command. A user's mistake ends in a message, never in a traceback."""
    # Into a pipe, Windows would write its local code page, and double the carriage returns of a CSV.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        app()
    except (InputError, OSError) as problem:
        sys.exit(str(problem))
