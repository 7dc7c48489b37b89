"""The teacher's encoder: a pretrained RoBERTa, read at the first piece of each word."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from polytag.features import Space, plain_form
from polytag.memo import Memo
from polytag_training.network.layers import TensorInputs
from polytag_training.network.settings import NetworkSettings

_MOST_PIECES_IN_WORD = 8
_MOST_PIECES_IN_SEQUENCE = 500
_ROW_LENGTH = 96  # sequences are packed into rows at least this long, each attending to itself only


class TransformerEncoder(nn.Module):
    radius = 0  # it reads a whole passage, so it cannot be run in overlapping slices

    def __init__(self, settings: NetworkSettings) -> None:
        from transformers import AutoModel, AutoTokenizer, logging

        super().__init__()
        logging.set_verbosity_error()  # it would list the pretraining head's weights as unused
        logging.disable_progress_bar()
        self.tokenizer = AutoTokenizer.from_pretrained(settings.transformer)
        self.model = AutoModel.from_pretrained(
            settings.transformer, add_pooling_layer=False, attention_probs_dropout_prob=0.0
        )
        self.model.embeddings.requires_grad_(False)
        self.model.encoder.layer[: settings.frozen_layers].requires_grad_(False)
        self.width: int = self.model.config.hidden_size
        self._pieces: Memo[list[int]] = Memo(self._split, capacity=500_000)

    def forward(self, inputs: TensorInputs) -> dict[str, Tensor]:
        sequences = list(self._sequences(inputs))
        sizes = [len(pieces) for pieces, _ in sequences]
        shortest = max(_ROW_LENGTH, *sizes)
        n_rows, length, offsets = min(
            (_pack(sizes, length) for length in range(shortest, shortest + 64, 2)),
            key=lambda packing: packing[0] * packing[1],
        )
        padding = self.tokenizer.pad_token_id
        cells = [(padding, 0, -1)] * (n_rows * length)  # (piece, position, sequence)
        for number, ((pieces, _), offset) in enumerate(zip(sequences, offsets, strict=True)):
            cells[offset : offset + len(pieces)] = [(p, i, number) for i, p in enumerate(pieces)]
        grid = torch.tensor(cells, device=inputs.device).view(n_rows, length, 3)
        ids, positions, owners = grid.unbind(2)
        hidden = self.model(
            input_ids=ids,
            position_ids=positions + padding + 1,
            token_type_ids=torch.zeros_like(ids),
            attention_mask=(owners[:, :, None] == owners[:, None, :])[:, None],
        ).last_hidden_state
        firsts = [offsets[n] + first for n, (_, each) in enumerate(sequences) for first in each]
        return {"states": hidden.flatten(0, 1)[torch.tensor(firsts, device=inputs.device)]}

    def _sequences(self, inputs: TensorInputs) -> Iterator[tuple[list[int], list[int]]]:
        """Each passage's pieces, and where each of its words starts among them."""
        arrays = inputs.arrays
        spaces = arrays["features"][:, -1].tolist()
        opening, closing = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        for start, end in zip(arrays.segments.starts, arrays.segments.ends, strict=True):
            pieces: list[int] = [opening]
            firsts: list[int] = []
            for i in range(start, end):
                if len(pieces) > _MOST_PIECES_IN_SEQUENCE:
                    yield [*pieces, closing], firsts
                    pieces, firsts = [opening], []
                firsts.append(len(pieces))
                pieces += self._pieces[" " * (spaces[i] != Space.NONE) + arrays.words[i]]
            yield [*pieces, closing], firsts

    def _split(self, spaced_word: str) -> list[int]:
        text = " " * spaced_word.startswith(" ") + plain_form(spaced_word.strip())
        pieces = self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        return pieces[:_MOST_PIECES_IN_WORD] or [self.tokenizer.unk_token_id]


def _pack(sizes: list[int], length: int) -> tuple[int, int, list[int]]:
    """Fit sequences into rows, longest first: the rows' number and length, and each's offset."""
    filled: list[int] = []
    offsets = [0] * len(sizes)
    for number in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        row = next((r for r, n in enumerate(filled) if n + sizes[number] <= length), len(filled))
        filled += [0] * (row == len(filled))
        offsets[number] = row * length + filled[row]
        filled[row] += sizes[number]
    return len(filled), length, offsets
