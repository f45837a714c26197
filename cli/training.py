"""The train commands."""

import time
from pathlib import Path

import click

from cli import options
from grammar.progress import log

_output = click.option(
    "-o", "--output", type=options.PATH, required=True, metavar="DIR", help="Model to write."
)
_work = click.option(
    "--work",
    type=options.PATH,
    metavar="DIR",
    help="Folder for checkpoints, to resume from. Default: the output's name and .work.",
)


def _work_folder(output: Path, work: Path | None) -> Path:
    return work or Path(f"{output.resolve()}.work")


@click.group()
def train() -> None:
    """Train a model, or its SCPN alone."""


@train.command(epilog="Example: parapivot train model data -o my.model")
@click.argument("data", type=options.PATH)
@_output
@_work
@options.exclude
@click.option(
    "--wordnet", type=options.PATH, default="/usr/share/wordnet", show_default=True, metavar="DIR"
)
@options.device
def model(
    data: Path,
    output: Path,
    work: Path | None,
    exclude: tuple[Path, ...],
    wordnet: Path,
    device: str,
) -> None:
    """Train a whole model on the open corpora in the folder DATA, leaving out DATA/eval."""
    from scpn.training.data import TrainingData
    from scpn.training.recipe import Recipe, Trainer

    began = time.monotonic()
    Trainer(
        TrainingData(data, exclude), _work_folder(output, work), wordnet, device, Recipe()
    ).train(output)
    log.info("Trained %s in %.0f min.", output, (time.monotonic() - began) / 60)


@train.command(epilog="Example: parapivot train scpn my.model.work/examples.jsonl.xz -o new.model")
@click.argument("pack", type=options.PATH)
@_output
@_work
@click.option(
    "--epochs", type=click.IntRange(min=1), default=4, show_default=True, help="At most this many."
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@options.model
@options.device
def scpn(
    pack: Path,
    output: Path,
    work: Path | None,
    epochs: int,
    seed: int,
    model: Path | None,
    device: str,
) -> None:
    """Copy a model, with a new SCPN trained on a PACK of examples.

    `train model` leaves a pack in its work folder. It is under 40 MB, to carry to a GPU.
    """
    from grammar.learning import Schedule
    from grammar.storage import default_model
    from scpn.training.network import retrain_scpn

    began = time.monotonic()
    schedule = Schedule(epochs, seed=seed)
    retrain_scpn(
        pack, model or default_model(), output, _work_folder(output, work), schedule, device
    )
    log.info("Trained %s in %.0f min.", output, (time.monotonic() - began) / 60)
