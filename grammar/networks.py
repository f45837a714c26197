"""What the parser and the SCPN share: devices, precision and stored weights."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

from grammar.errors import InputError
from grammar.storage import reading


def choose_device(name: str) -> torch.device:
    """Resolve `auto`, `cpu` or `cuda`."""
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"Unknown device {name!r}. Choose auto, cpu or cuda.")
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("No CUDA device was found. Use --device cpu or --device auto.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def save_weights(network: nn.Module, path: Path) -> None:
    """Store weights at half precision, for any device."""
    path.write_bytes(
        save({name: value.cpu().half() for name, value in network.state_dict().items()})
    )


def load_weights(network: nn.Module, path: Path) -> None:
    with reading(path):
        network.load_state_dict(load_file(path))
    network.eval()
