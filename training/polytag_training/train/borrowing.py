"""Gives a new network a head start, with the weights of an earlier model wherever they fit."""

import numpy as np
import torch

from polytag_training.errors import DataError
from polytag_training.network.network import Network

# A roleset head's rows are numbered by its own lexicon, so they mean nothing under another.
_NOT_LENT = ("rolesets",)


@torch.no_grad()
def borrow_weights(network: Network, lender: Network) -> None:
    """Take the lender's encoder, and each head that has the same settings and classes in both."""
    own, other = network.settings, lender.settings
    if (own.encoder, own.table_widths) != (other.encoder, other.table_widths):
        raise DataError("The recipe's encoder differs in shape from the one that it would borrow.")
    words = {"tables.0.weight": _word_table(network, lender)}
    network.encoder.load_state_dict(lender.encoder.state_dict() | words)
    for name, kind in network.tasks.items():
        is_alike = own.heads[name] == other.heads.get(name) and all(
            own.labels[layer] == other.labels.get(layer) for layer in kind.task.layers
        )
        if is_alike and kind.reads_encoder(network) and kind.task.kind not in _NOT_LENT:
            network.head(name).load_state_dict(lender.head(name).state_dict())


def _word_table(network: Network, lender: Network) -> torch.Tensor:
    """The lender's row for each word that it knows.

    Another word's starting vector goes through the linear map that best fits the shared words.
    """
    own, other = (
        each.word_table.get_parameter("weight").data.numpy() for each in (network, lender)
    )
    known = lender.lexicon.featurizer.word_rows
    rows = np.array([0, *(known.get(word, -1) for word in network.lexicon.featurizer.words)])
    is_shared = rows >= 0
    table = own @ np.linalg.lstsq(own[is_shared], other[rows[is_shared]])[0]
    table[is_shared] = other[rows[is_shared]]
    return torch.from_numpy(table)
