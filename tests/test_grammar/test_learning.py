import pytest
import torch

from grammar import InputError
from grammar.learning import Schedule, fit
from grammar.networks import choose_device


def run(checkpoint, scores, schedule, data="data"):
    """Return the final weights, and the weights at each validation."""
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(3, 1))
    seen, scores = [], iter(scores)

    def batches(rng):
        return [torch.tensor([rng.random() for _ in range(3)]) for _ in range(5)]

    def validate():
        seen.append(network[1].weight.tolist())
        return next(scores)

    fit(
        network,
        batches,
        lambda x: (network(x) - x.sum()).square().sum(),
        validate,
        schedule,
        checkpoint,
        data,
    )
    return network[1].weight.tolist(), seen


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    whole, _ = run(tmp_path / "whole", [1, 2, 3, 4], Schedule(4))
    with pytest.raises(StopIteration):
        run(tmp_path / "cut", [1, 2], Schedule(4))
    resumed, seen = run(tmp_path / "cut", [3, 4], Schedule(4))
    assert (resumed, len(seen)) == (whole, 2)


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    final, seen = run(tmp_path / "checkpoint", [1, 5, 4, 3, 9], Schedule(10, patience=2))
    assert len(seen) == 4
    assert final == seen[1] != seen[3]


def test_a_checkpoint_from_other_data_is_refused(tmp_path):
    run(tmp_path / "checkpoint", [1], Schedule(1))
    with pytest.raises(InputError, match="other data or settings"):
        run(tmp_path / "checkpoint", [1], Schedule(1), data="other")


def test_devices(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [choose_device(name).type for name in ("auto", "cpu")] == ["cuda", "cpu"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(InputError, match="No CUDA device"):
        choose_device("cuda")
