"""Pretrained models that teach at training time. They need the `train` extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from grammar.errors import InputError
from grammar.networks import mixed_precision
from grammar.progress import track
from grammar.words.vectors import WordVectors

EMBEDDINGS = "google-bert/bert-base-uncased"
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
FLUENCY = "distilbert/distilgpt2"
_VECTOR_SIZE = 128
_BATCH = 32


def _load(name: str, kind: str) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError:
        raise InputError(
            'Training a whole model needs more packages: pip install ".[train]"'
        ) from None
    transformers.logging.set_verbosity_error()
    try:
        model = getattr(transformers, kind).from_pretrained(name, use_safetensors=True)
        return transformers.AutoTokenizer.from_pretrained(name), model.eval()
    except OSError:
        raise InputError(
            f"Cannot fetch {name} from huggingface.co. Check the connection."
        ) from None


def pretrained_vectors() -> WordVectors:
    tokenizer, model = _load(EMBEDDINGS, "AutoModel")
    rows = tokenizer.get_vocab()
    pieces = sorted((p for p in rows if p.isascii() and (p == "[" or p[0] != "[")), key=rows.get)
    table = model.get_input_embeddings().weight.detach().numpy()
    return WordVectors.reduce(pieces, table[[rows[piece] for piece in pieces]], _VECTOR_SIZE)


def _by_length(sizes: Sequence[int]) -> list[list[int]]:
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    return [order[first : first + _BATCH] for first in range(0, len(order), _BATCH)]


@torch.inference_mode()
def entailment(pairs: Sequence[tuple[str, str]], device: torch.device) -> NDArray[np.float64]:
    """The probability that the first sentence of each pair entails the second."""
    tokenizer, model = _load(ENTAILMENT, "AutoModelForSequenceClassification")
    model.to(device)
    found = np.zeros(len(pairs))
    for batch in track(_by_length([len(a + b) for a, b in pairs]), "asking the meaning teacher"):
        firsts, seconds = zip(*(pairs[i] for i in batch), strict=True)
        inputs = tokenizer(list(firsts), list(seconds), padding=True, return_tensors="pt")
        with mixed_precision(device):
            logits = model(**inputs.to(device)).logits
        found[batch] = logits.float().softmax(-1)[:, model.config.label2id["entailment"]].tolist()
    return found


@torch.inference_mode()
def surprisal(sentences: Sequence[str], device: torch.device) -> NDArray[np.float64]:
    """Each sentence's surprisal in nats. Its logits are too large for 16 bits."""
    tokenizer, model = _load(FLUENCY, "AutoModelForCausalLM")
    tokenizer.pad_token = tokenizer.eos_token
    model.to(device)
    found = np.zeros(len(sentences))
    for batch in track(_by_length(list(map(len, sentences))), "asking the fluency teacher"):
        texts = [tokenizer.bos_token + sentences[i] for i in batch]
        inputs = tokenizer(texts, padding=True, return_tensors="pt").to(device)
        logs = model(**inputs).logits[:, :-1].log_softmax(-1)
        said = logs.gather(-1, inputs.input_ids[:, 1:, None])[..., 0]
        found[batch] = (-said * inputs.attention_mask[:, 1:]).sum(1).tolist()
    return found
