"""Sums of squares from a semidefinite solver, rounded to exact rationals.

Where the two sides meet, every Gram matrix is singular and rounding would spoil it. So the null
space of the solver's answer is recognised as rational and taken out, and the rest is solved again.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from operator import mul
from typing import Any

import clarabel
import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mpoly
from numpy.typing import NDArray
from scipy import linalg, sparse

from boundcalc._kernel.positivity import Part, squares_in
from boundcalc._kernel.terms import Term, add, number
from boundcalc._prove.polynomial.system import Given, System, Vector, monomials

Floats = NDArray[np.float64]

_MOST_MONOMIALS = 340
_MOST_SOLVES = 6
_PRUNED_AT_BEST = 20
_NOISE = 1e-5
_ROOM = 1e-7


@dataclass
class _Block:
    """A fact, times a sum of squares over a basis or, with `is_scalar`, times a number."""

    given: Given
    basis: list[fmpz_mpoly]
    is_scalar: bool = False

    @property
    def cells(self) -> list[tuple[int, int]]:
        return [(i, j) for i in range(len(self.basis)) for j in range(i + 1)]

    def columns(self) -> Iterator[fmpz_mpoly]:
        for i, j in self.cells:
            yield self.given.polynomial * self.basis[i] * self.basis[j] * (1 if i == j else 2)


def certificate(system: System, extra: int, most_cells: int) -> list[Part] | None:
    """With `extra` more degrees than the goal and its equations have."""
    width, ring = len(system.ring.places), system.ring
    zeros = [(each.factors, each.polynomial) for each in system.equations]
    zeros += [((), identity) for identity in system.identities()]
    top = max([system.failure.degree, *(int(zero.total_degree()) for _, zero in zeros)]) + extra
    if math.comb(width + top // 2, width) > _MOST_MONOMIALS:
        return None
    reducible = _leading([zero for _, zero in zeros], width, top // 2)
    for givens in _choices(system, top):
        parity = _Parity([*(each.polynomial for each in givens), *(zero for _, zero in zeros)])
        multiples = [
            (factors, vector, zero * ring.flint.from_dict({vector: 1}))
            for factors, zero in zeros
            for vector in monomials(width, top - int(zero.total_degree()))
            if not parity.of(vector)
        ]
        blocks = [_Block(each, [ring.one], True) for each in givens if each.strict]
        for each in (each for each in givens if len(set(each.factors)) == len(each.factors)):
            classes: dict[int, list[fmpz_mpoly]] = {}
            for vector in monomials(width, (top - each.degree) // 2):
                if vector not in reducible:
                    monomial = ring.flint.from_dict({vector: 1})
                    classes.setdefault(parity.of(vector), []).append(monomial)
            bases = (b for b in classes.values() if not (each.strict and b == [ring.one]))
            blocks += [_Block(each, basis) for basis in bases]
        free = [value for *_, value in multiples]
        if _cells(blocks) > _PRUNED_AT_BEST * most_cells:
            return None
        blocks = _pruned(blocks, free)
        if _cells(blocks) + len(free) // 4 > most_cells:
            return None
        if found := next(filter(None, islice(_solutions(blocks, free), _MOST_SOLVES)), None):
            programme, exact = found
            weights: dict[tuple[Term, ...], list[Term]] = {}
            for (factors, vector, _), weight in zip(multiples, exact, strict=False):
                weights.setdefault(factors, []).append(system.term(vector) * weight)
            parts = [Part((*f, add(*terms))) for f, terms in weights.items() if f]
            return parts + list(
                map(partial(_part, system), programme.blocks, programme.grams(exact))
            )
    return None


def _choices(system: System, top: int) -> Iterator[list[Given]]:
    """The facts to multiply by squares: none of the hypotheses, each one, and pairs too."""
    yield [system.one, system.failure]
    singles = [system.one, *system.products(1, top)]
    if singles[2:]:
        yield singles
    if pairs := list(system.products(2, top)):
        yield singles + pairs


def _cells(blocks: list[_Block]) -> int:
    return sum(math.comb(len(block.basis) + 1, 2) for block in blocks)


def _solutions(
    blocks: list[_Block], free: list[fmpz_mpoly]
) -> Iterator[tuple["_Programme", list[fmpq]] | None]:
    """One item for each call of the solver: None, or at last an exact solution."""
    if any(block.is_scalar for block in blocks):
        programme = _Programme(blocks, free)
        room, values = programme.solve()
        exact = programme.rounded(values, room) if room > _ROOM else None
        yield (programme, exact) if exact else None
        for smaller in _faces(blocks, programme.grams(values)) if room > -_NOISE else ():
            yield from _solutions(smaller, free)


def _leading(zeros: list[fmpz_mpoly], width: int, degree: int) -> set[Vector]:
    """The monomials, up to this degree, that the equations give in terms of lower ones."""
    order = sorted(monomials(width, degree), key=sum, reverse=True)
    rows = [
        (zero * zero.context().from_dict({vector: 1})).to_dict()
        for zero in zeros
        for vector in monomials(width, degree - int(zero.total_degree()))
    ]
    matrix = fmpq_mat(len(rows), len(order), [row.get(v, 0) for row in rows for v in order])
    return {order[place] for place in _pivots(matrix.rref()[0])}


def _pivots(echelon: fmpq_mat) -> list[int]:
    firsts = (next((n for n, entry in enumerate(row) if entry), None) for row in echelon.tolist())
    return [place for place in firsts if place is not None]


class _Parity:
    """Which monomials may share a square, given the changes of sign that the problem survives."""

    def __init__(self, polynomials: list[fmpz_mpoly]) -> None:
        self._span: list[int] = []
        for vector in {vector for each in polynomials for vector in each.monoms()}:
            if rest := self.of(vector):
                self._span = sorted([*self._span, rest], reverse=True)

    def of(self, vector: Vector) -> int:
        mask = sum(1 << place for place, power in enumerate(vector) if power % 2)
        for each in self._span:
            mask = min(mask, mask ^ each)
        return mask


def _pruned(blocks: list[_Block], free: list[fmpz_mpoly]) -> list[_Block]:
    """A monomial that only squares yield, all with one sign, shows that those are not used."""
    loose = {vector for each in free for vector in each.monoms()}
    sources: dict[Vector, list[tuple[int, int, int, bool]]] = {}
    for n, block in enumerate(blocks):
        for (i, j), column in zip(block.cells, block.columns(), strict=True):
            for vector, c in column.terms():
                if vector not in loose:
                    sources.setdefault(vector, []).append((n, i, j, c > 0))
    unused: set[tuple[int, int]] = set()
    before = -1
    while len(unused) > before:
        before = len(unused)
        for cells in sources.values():
            cells[:] = [c for c in cells if c[:2] not in unused and (c[0], c[2]) not in unused]
            if all(i == j and side == cells[0][3] for _, i, j, side in cells):
                unused.update(cell[:2] for cell in cells)
    for n, block in enumerate(blocks):
        block.basis = [each for i, each in enumerate(block.basis) if (n, i) not in unused]
    return [block for block in blocks if block.basis]


class _Programme:
    """The free multiples and the blocks sum to zero, and the scalars sum to one."""

    def __init__(self, blocks: list[_Block], free: list[fmpz_mpoly]) -> None:
        self.blocks, self._free = blocks, len(free)
        rows: dict[object, int] = {"scalars": 0}
        columns = [(each, False) for each in free]
        columns += [(each, block.is_scalar) for block in blocks for each in block.columns()]
        self._entries = [
            (int(c), rows.setdefault(vector, len(rows)), place)
            for place, (column, _) in enumerate(columns)
            for vector, c in column.terms()
        ]
        self._entries += [(1, 0, place) for place, (_, counts) in enumerate(columns) if counts]
        self._shape = len(rows), len(columns)

    def grams(self, values: Any) -> list[list[list[Any]]]:
        rest = iter(values[self._free :])
        sizes = (len(block.basis) for block in self.blocks)
        return [[[next(rest) for _ in range(i + 1)] for i in range(size)] for size in sizes]

    def solve(self) -> tuple[float, Floats]:
        """The greatest least eigenvalue that the blocks can have, and a solution that has it."""
        values, *places = zip(*self._entries, strict=True)
        equations = sparse.csr_array((list(map(float, values)), places), shape=self._shape)
        height, width = self._shape
        cells = [cell for block in self.blocks for cell in block.cells]
        diagonal = np.array([float(i == j) for i, j in cells])
        # Clarabel wants A x + s = b with s in the cones, and the cells off the diagonal scaled.
        inside = sparse.diags_array(diagonal + (1 - diagonal) * math.sqrt(2))
        inside = sparse.hstack([sparse.csr_array((len(cells), self._free)), -inside])
        stacked = [[equations, None], [inside, sparse.csr_array(diagonal[:, None])]]
        cones = [clarabel.ZeroConeT(height)]
        cones += [clarabel.PSDTriangleConeT(len(block.basis)) for block in self.blocks]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 40, 1
        settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
        result = clarabel.DefaultSolver(
            sparse.csc_matrix((width + 1, width + 1)),
            -np.eye(1, width + 1, width)[0],
            sparse.csc_matrix(sparse.block_array(stacked)),
            np.eye(1, height + len(cells))[0],
            cones,
            settings,
        ).solve()
        found = np.array(result.x)
        has_failed = "Infeasible" in str(result.status) or not np.isfinite(found).all()
        return -1.0 if has_failed else found[-1], found[:-1]

    def rounded(self, values: Floats, room: float) -> list[fmpq] | None:
        """Round the unknowns that the equations leave free, as coarsely as will do."""
        height, width = self._shape
        matrix = fmpq_mat(height, width + 1)
        for value, row, column in self._entries:
            matrix[row, column] = value
        matrix[0, width] = 1
        reduced = matrix.rref()[0]
        pivots = _pivots(reduced)
        for fineness in (1, 16, 2**10, 2**20) if width not in pivots else ():
            unit = fineness * 2 ** max(0, math.ceil(-math.log2(room)))
            exact = [fmpq(round(value * unit), unit) for value in values]
            errors = reduced * fmpq_mat(width + 1, 1, [*exact, -1])
            for row, pivot in enumerate(pivots):
                exact[pivot] -= errors[row, 0]
            is_fit = all(squares_in(gram) is not None for gram in self.grams(exact))
            if is_fit:
                return exact
        return None


def _faces(blocks: list[_Block], grams: list[list[list[float]]]) -> Iterator[list[_Block]]:
    """The blocks without what may be the null spaces of these matrices, if those look rational."""
    spectra = []
    for gram in grams:
        matrix = np.zeros((len(gram), len(gram)))
        matrix[np.tril_indices(len(gram))] = [entry for row in gram for entry in row]
        spectra.append(np.linalg.eigh(matrix))
    sizes = np.sort(np.concatenate([np.maximum(values, _ROOM / 100) for values, _ in spectra]))
    jumps = np.where(sizes[:-1] < 1e-3 * sizes[-1], sizes[1:] / sizes[:-1], 0)
    for place in np.argsort(-jumps)[:3]:
        spans = [_rational_rows(vectors[:, values > sizes[place]].T) for values, vectors in spectra]
        if jumps[place] > 10 and None not in spans:
            yield [
                replace(block, basis=[sum(map(mul, block.basis, row)) for row in rows])
                for block, rows in zip(blocks, spans, strict=True)
                if rows
            ]


def _rational_rows(rows: Floats) -> list[list[int]] | None:
    """Whole vectors that span about the same space."""
    if len(rows) in (0, rows.shape[1]):
        return [[int(i == j) for j in range(len(rows))] for i in range(len(rows))]
    pivots = linalg.qr(rows, pivoting=True)[2][: len(rows)]
    echelon = np.linalg.solve(rows[:, np.sort(pivots)], rows)
    for most, error in ((12, 1e-4), (150, 1e-5), (12, 2e-3), (5000, 1e-8), (60, 1e-4), (4, 3e-2)):
        near = [[Fraction(entry).limit_denominator(most) for entry in row] for row in echelon]
        if np.abs(np.array(near, dtype=float) - echelon).max() < error:
            units = (math.lcm(*(entry.denominator for entry in row)) for row in near)
            return [[int(e * unit) for e in row] for row, unit in zip(near, units, strict=True)]
    return None


def _part(system: System, block: _Block, gram: list[list[fmpq]]) -> Part:
    if block.basis == [system.ring.one]:
        return Part((number(gram[0][0]), *block.given.factors))
    basis = [
        add(*(system.term(tuple(map(int, v))) * fmpq(c) for v, c in each.terms()))
        for each in block.basis
    ]
    return Part(block.given.factors, tuple(basis), tuple(tuple(map(number, row)) for row in gram))
