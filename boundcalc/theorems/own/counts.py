"""How many arrays of 0-1 losses a network can give. Heads pick the largest of K affine scores.

A unit with p inputs and a bias labels t points in at most cov(p, t) = 2 sum_{i <= p} C(t - 1, i)
ways (Cover 1965). On inputs from the cube it has at most cube_patterns(p) as well.

Heads. Shift the biases a little in the order of the classes, which removes ties, and subtract one
class's score from all. The loss at a point then depends on the signs of K - 1 margins, which are
linear in (K - 1)(k + 1) weights, so Cover's count applies. On threshold features the K(K - 1)/2
comparisons, each a unit on the cube, fix the prediction too.

Threshold layers. A unit's patterns come in opposite pairs, and the next layer can undo any order
or negation of the units. So only the multiset of pairs matters.

ReLU layers. Cover's count gives which first-layer units are active where. Once that is fixed for
the layers before j, the sums of layer j are polynomials of degree j in the weights so far, and so
are the heads' margins. t polynomials of degree g in P <= t variables have at most 2(2egt/P)^P sign
patterns (Anthony and Bartlett 1999, Theorem 8.3, which is cited and not checked).

Shattered rows. With j the least of d and the widths, a network passes j inputs on to its heads,
which shatter rows of j + 1 points. For j >= 2 each of the other first-layer threshold units adds d
points, which the rows may share out: on inputs (v, |v|^2) a unit can be on in any ball, so give
unit i <= j one base point, and every other unit d points on a small sphere, any subset of which a
slight tilt turns on. Feature i is the OR of unit i and those others.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from boundcalc._model import Definition

ARRAYS = Definition("logArrays", "logShared(n*m) + n*logHead(m)")


def cover(inputs: str, points: str) -> str:
    return f"2*binomial_sum({points} - 1, {inputs})"


def _on_the_cube(inputs: str) -> str:
    return f"min({cover(inputs, 't')}, cube_patterns({inputs}))"


def _margins(has_classes: bool) -> str:
    return "(classes - 1)*" if has_classes else ""


def _head(k: str, has_classes: bool) -> str:
    margins = _margins(has_classes)
    return f"log({cover(f'{margins}({k} + 1) - 1' if margins else k, f'{margins}t')})"


def _signs(variables: str, polynomials: str, degree: int) -> str:
    p, t = f"({variables})", polynomials
    return f"min({t}*log(2), log(2) + {p}*log({2 * degree}*e*max({t}, {p})/{p}))"


def _multisets(kinds: str, size: str) -> str:
    """The log of C(kinds + size - 1, size), from above by AM-GM, which needs no huge factorial."""
    return f"{size}*log({kinds} + ({size} - 1)/2) - log(factorial({size}))"


def _rows(narrowest: str, spare: str = "0") -> list[Definition]:
    return [
        Definition("row", f"{narrowest} + 1", side="lower"),
        Definition("spare", spare, side="lower"),
    ]


def of_linear_heads(has_classes: bool) -> list[Definition]:
    nothing_shared = (Definition(name, "0") for name in ("logShared", "logGroups"))
    return [ARRAYS, *nothing_shared, Definition("logHead", _head("k", has_classes)), *_rows("k")]


def of_threshold_layers(widths: Sequence[str], has_classes: bool) -> list[Definition]:
    first, k, j = widths[0], widths[-1], f"min(d, {', '.join(widths)})"
    pairs = ["binomial_sum(t - 1, d)", *(f"{_on_the_cube(w)}/2" for w in widths[:-1])]
    layers = (_multisets(u, w) for u, w in zip(pairs, widths, strict=True))
    head = f"log({_on_the_cube(k)})"
    if has_classes:
        head = f"min({_head(k, has_classes)}, classes*(classes - 1)/2*{head})"
    return [
        ARRAYS,
        Definition("logShared", "logGroups(t)"),
        Definition("logGroups", " + ".join(layers)),
        Definition("logHead", head),
        *_rows(j, f"d*({first} - {j})*min({j} - 1, 1)" if widths[1:] else "0"),
    ]


def of_relu_layers(widths: Sequence[str], has_classes: bool) -> list[Definition]:
    """The heads are counted together with the layers, so there are no groups of feature maps."""
    each = (f"{width}*({inputs} + 1)" for inputs, width in pairwise(["d", *widths]))
    weights = list(accumulate(each, "{} + {}".format))
    later = (_signs(weights[j], f"{widths[j]}*t", j + 1) for j in range(1, len(widths)))
    all_weights = f"{weights[-1]} + n*{_margins(has_classes)}({widths[-1]} + 1)"
    heads = _signs(all_weights, f"{_margins(has_classes)}t", len(widths) + 1)
    first = f"{widths[0]}*log({cover('d', 't')})"
    return [
        ARRAYS,
        Definition("logShared", " + ".join([first, *later, heads])),
        Definition("logHead", "0"),
        *_rows(f"min(d, {', '.join(widths)})"),
    ]
