"""The commands that read sentences: paraphrase and parse."""

import time
from collections import Counter
from dataclasses import asdict
from itertools import islice, tee
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cli import options
from cli.streams import Line, input_lines, json_line, lines_at_once, output_stream
from grammar.progress import log
from grammar.storage import default_model

if TYPE_CHECKING:
    from scpn import Result

_REPORT_EVERY = 1000  # lines


def _as_text(line: Line, result: "Result") -> str:
    texts = [paraphrase.text for paraphrase in result.paraphrases] or [result.source]
    return line.mark + "\t".join(texts) + line.ending


def _as_json(line: Line, result: "Result") -> str:
    return json_line({key: value for key, value in asdict(result).items() if value is not None})


@click.command(epilog='Example: parapivot paraphrase -n 3 "The plan was too expensive."')
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@options.source
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write lines to a file.")
@click.option(
    "-n", default=1, show_default=True, help="Most paraphrases a line, separated by tabs."
)
@click.option(
    "--format", "style", type=click.Choice(["text", "jsonl"]), default="text", show_default=True
)
@click.option(
    "--realizer",
    type=click.Choice(["scpn", "rules"]),
    default="scpn",
    show_default=True,
    help="Who picks the words: the network, or the grammar alone.",
)
@options.tables
@click.option(
    "--lm", type=options.PATH, metavar="FILE", help="ARPA language model to use for the model's."
)
@options.model
@options.device
def paraphrase(
    texts: tuple[str, ...],
    source: Path | None,
    output: Path | None,
    n: int,
    style: str,
    realizer: str,
    tables: tuple[Path, ...],
    lm: Path | None,
    model: Path | None,
    device: str,
) -> None:
    """Paraphrase each line of TEXT, a file or standard input.

    A line with no safe paraphrase comes back as it is.
    """
    from scpn import Paraphraser

    began = time.monotonic()
    lines, again = tee(input_lines(texts, source))
    outcomes: Counter[str] = Counter()
    with output_stream(output) as stream:
        results = Paraphraser.load(model, table=tables, lm=lm, device=device).paraphrase_many(
            (line.text for line in again),
            n,
            realizer=realizer,
            batch_size=lines_at_once(texts, source),
        )
        for line, result in zip(lines, results, strict=True):
            stream.write((_as_json if style == "jsonl" else _as_text)(line, result))
            outcomes[result.reason or ""] += 1
            if outcomes.total() % _REPORT_EVERY == 0:
                log.info("%s lines", f"{outcomes.total():,}")
        stream.flush()
    total, changed = outcomes.total(), outcomes.pop("", 0)
    if total != 1 or not changed:
        unchanged = "".join(f"; {reason}: {count:,}" for reason, count in outcomes.most_common())
        seconds = time.monotonic() - began
        log.info(f"Paraphrased {changed:,} of {total:,} lines in {seconds:.1f} s{unchanged}.")


@click.command(epilog='Example: parapivot parse --format tags "The cat ate a fish."')
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@options.source
@click.option(
    "--format",
    "style",
    type=click.Choice(["tree", "tags", "conllu"]),
    default="tree",
    show_default=True,
    help="The derived tree, the supertags, or the derivation.",
)
@options.model
@options.device
def parse(
    texts: tuple[str, ...], source: Path | None, style: str, model: Path | None, device: str
) -> None:
    """Parse each line of TEXT, a file or standard input.

    Trees and tags take one line for each line read.
    """
    from grammar.parsing.parser import LONGEST_SENTENCE, Parser
    from grammar.text.sentences import split_sentences
    from grammar.trees.derived import bracketed
    from grammar.trees.elementary import supertags
    from grammar.trees.treebank import to_conllu

    lines = enumerate(input_lines(texts, source), 1)
    parser = Parser.load(model or default_model(), device)
    while batch := list(islice(lines, lines_at_once(texts, source))):
        split = [split_sentences(line.text) for _, line in batch]
        for (number, _), sentences in zip(batch, split, strict=True):
            if any(len(tokens) > LONGEST_SENTENCE for tokens in sentences):
                log.info(
                    "line %d: not parsed, since a sentence is over %d tokens",
                    number,
                    LONGEST_SENTENCE,
                )
                sentences.clear()
        trees = iter(parser.parse([[t.text for t in tokens] for line in split for tokens in line]))
        for (_, line), sentences in zip(batch, split, strict=True):
            parsed = [
                (line.text[tokens[0].start : tokens[-1].end], next(trees)) for tokens in sentences
            ]
            if style == "conllu":
                click.echo("".join(to_conllu(text, tree) + "\n" for text, tree in parsed), nl=False)
            else:
                shown = (
                    bracketed(t) if style == "tree" else " ".join(supertags(t)) for _, t in parsed
                )
                click.echo(" ".join(shown))
