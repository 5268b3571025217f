"""Arrays of labellings as bit masks, and what one more threshold unit makes of them."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundcalc.sim._threshold.points import Vector
from boundcalc.sim._threshold.separable import cover_count, enumeration_cost, labellings

Masks = NDArray[Any]
"""64-bit integers where those suffice, and Python integers otherwise."""

WIDEST_TABLE = 4
WORD_BITS = 63


def mask_type(bits: int) -> type:
    return np.int64 if bits <= WORD_BITS else object


def pack(signs: NDArray[np.bool_]) -> Masks:
    """The last axis as the bits of a mask."""
    size = signs.shape[-1]
    if size <= WORD_BITS:
        return signs @ (1 << np.arange(size, dtype=np.int64))
    rows = np.packbits(signs.reshape(-1, size), axis=1, bitorder="little")
    masks = np.array([int.from_bytes(row.tobytes(), "little") for row in rows], dtype=object)
    return masks.reshape(signs.shape[:-1])


def unpack(masks: Masks, size: int) -> NDArray[np.bool_]:
    if masks.dtype != object:
        return np.asarray(masks[..., None] >> np.arange(size) & 1, dtype=bool)
    length = (size + 7) // 8
    data = b"".join(mask.to_bytes(length, "little") for mask in masks.flat)
    rows = np.frombuffer(data, dtype=np.uint8).reshape(*masks.shape, length)
    return np.unpackbits(rows, axis=-1, count=size, bitorder="little").astype(bool)


def unsigned(masks: Masks, size: int) -> Masks:
    """Each labelling or its negation, whichever gives the first point -1."""
    return np.asarray(masks ^ (masks & 1) * ((1 << size) - 1))


def distinct(masks: Masks, size: int) -> Masks:
    """Each row's labellings up to negation, rising. Rows are padded in front with the constant."""
    ordered = np.sort(unsigned(masks, size), axis=1)
    ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = 0
    ordered.sort(axis=1)
    return ordered[:, -1 - np.count_nonzero((ordered != 0).any(axis=0)) :]


def subsets(count: int, size: int, chunk: int) -> Iterator[NDArray[np.intp]]:
    """All the subsets of that size of range(count), at most `chunk` at a time."""
    indices = itertools.chain.from_iterable(itertools.combinations(range(count), size))
    while len(flat := np.fromiter(itertools.islice(indices, chunk * size), np.intp)):
        yield flat.reshape(-1, size)


def layer_vectors(layer: Masks, size: int) -> list[Vector]:
    """What the next unit sees of each point: one layer's outputs, and 1 for the bias."""
    return [(*code, 1) for code in np.where(unpack(layer, size), 1, -1).T.tolist()]


def unit_outputs(layers: Masks, size: int) -> Masks:
    """For each row of units, every labelling of a unit fed by them, or else its negation."""
    width = layers.shape[1]
    if width > WIDEST_TABLE:
        return _outputs_one_by_one(layers, size)
    cells = np.full((len(layers), 1), (1 << size) - 1, dtype=layers.dtype)
    for unit in layers.T:
        cells = np.hstack([cells & ~unit[:, None], cells & unit[:, None]])
    # Cells are disjoint, so their sum is their union.
    return np.asarray(cells @ _functions_on(tuple(range(2**width)), width).T.astype(layers.dtype))


def _outputs_one_by_one(layers: Masks, size: int) -> Masks:
    """A wide cube has too many threshold functions, so use only the vertices that are reached."""
    rows = []
    for codes in pack(unpack(layers, size).swapaxes(1, 2)):
        vertices, vertex_of_point = np.unique(codes, return_inverse=True)
        table = _functions_on(tuple(vertices.tolist()), layers.shape[1])
        rows.append(pack(table[:, vertex_of_point]))
    outputs = np.zeros((len(rows), max(map(len, rows))), dtype=layers.dtype)
    for output, row in zip(outputs, rows, strict=True):
        output[: len(row)] = row
    return outputs


@functools.lru_cache(maxsize=256)
def _functions_on(vertices: tuple[int, ...], width: int) -> NDArray[np.bool_]:
    """Truth tables of the threshold functions that are -1 on the first vertex; constant first."""
    vectors = [(*(vertex >> j & 1 for j in range(width)), 1) for vertex in vertices]
    halves = sorted(mask for mask in labellings(vectors) if not mask & 1)
    return unpack(np.array(halves, dtype=mask_type(len(vertices))), len(vertices))


def outputs_count(width: int, cells: int) -> int:
    """The most labellings, up to negation, of a unit whose inputs take `cells` values."""
    most = cover_count(min(cells, 2**width), width) // 2
    return min(most, table_length(width)) if width <= WIDEST_TABLE else most


def table_length(width: int) -> int:
    return len(_functions_on(tuple(range(2**width)), width))


def outputs_cost(width: int, cells: int) -> int:
    """The steps that `unit_outputs` takes on one row."""
    if width <= WIDEST_TABLE:
        return table_length(width) * (int(2**width) // 4 + 4)
    return 30_000 + enumeration_cost(min(cells, 2**width), width)
