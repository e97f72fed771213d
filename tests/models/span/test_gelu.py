import torch

from spacy_tallor.models.span.heads import gelu


def test_it_equals_torchs_and_asks_for_few_sizes(monkeypatch):
    plain, sizes = torch.nn.functional.gelu, set()
    monkeypatch.setattr(torch.nn.functional, "gelu", lambda x: sizes.add(x.shape) or plain(x))
    for rows in range(300):
        values = torch.linspace(-3, 3, rows * 8).view(rows, 8)
        assert torch.equal(gelu(values), plain(values))
    assert len(sizes) < 40
