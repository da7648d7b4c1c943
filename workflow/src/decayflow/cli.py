"""The `decayflow` command. Imports wait until a command needs them, to keep the start quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from decayflow.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Files = Annotated[list[Path], typer.Argument(help="LHE, HepMC, Delphes or NanoAOD files.")]
Model = Annotated[Path, typer.Argument(help="A training's folder, or its model.npz or model.ubj.")]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", help="Laid over ./config.yaml, or decayflow's own.")
]
Trust = Annotated[
    str | None, typer.Option(help="package.module:Class of your own model, to allow importing it.")
]


@app.command()
def init(directory: Path) -> None:
    """Start a project: a Snakefile, the configuration, cards and cluster profiles."""
    from decayflow.project import create_project

    create_project(directory)
    print(f"Created {directory}. Edit its config.yaml, and run there: snakemake --cores all")


@app.command()
def select(
    files: Files,
    study: Annotated[str, typer.Option(help="The study whose selection applies.")],
    process: Annotated[str, typer.Option(help="The process whose decay tree the events hold.")],
    out: Annotated[Path, typer.Option(help="The Parquet file to write.")],
    config: ConfigFile = None,
) -> None:
    """Select events from files, and print the cut flow as CSV."""
    from decayflow.one_off.select import select_files

    select_files(files, study, process, out, config)


@app.command()
def predict(
    model: Model,
    files: Files,
    out: Annotated[Path | None, typer.Option(help="A .csv or .parquet file to write.")] = None,
    process: Annotated[
        str | None, typer.Option(help="Whose tree to match, and whose file settings to use.")
    ] = None,
    config: ConfigFile = None,
    trust: Trust = None,
) -> None:
    """Score the events that pass a model's own selection; prints CSV unless --out is given."""
    from decayflow.one_off.predict import predict_files

    predict_files(_model_file(model), files, out, process, config, trust)


@app.command()
def export(model: Model, out: Path, trust: Trust = None) -> None:
    """Write a network as ONNX, with its preprocessing inside."""
    from decayflow.models.export import export_onnx

    export_onnx(_model_file(model), out, trust)


def _model_file(path: Path) -> Path:
    for candidate in (path, path / "model.npz", path / "model.ubj"):
        if candidate.is_file():
            return candidate
    raise InputError(f"{path}: is not a saved model, or a folder with one")


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
