"""The variables and symbolic functions that Baxter's statements share."""

from boundcalc._model import Definition, Sense, Variable

NOT_NEGATIVE = "[0, inf)"
_BY_CAPACITY_FAMILY = "name a family (--family finite, sigmoid or features)"
_BY_BOOLEAN_FAMILY = "name a family (--family threshold)"
_BY_COUNTING_FAMILY = "name a family (--family threshold, relu, linear or finite)"


def _capacity(
    suffix: str, of: str, latex: str, *more: str, hint: str = _BY_CAPACITY_FAMILY
) -> tuple[Variable, Variable]:
    """A capacity at radius r, and its logarithm, which is how it is usually given."""
    parameters = ("r", *more)
    return (
        Variable(
            f"C{suffix}",
            f"capacity of {of}",
            "[1, inf)",
            parameters=parameters,
            latex=latex,
            written_in="eps",
        ),
        Variable(
            f"logC{suffix}",
            f"log capacity of {of}, a number or a formula in the radius r",
            NOT_NEGATIVE,
            parameters=parameters,
            latex=rf"\log {latex}",
            hint=hint,
            written_in="eps",
        ),
    )


def _count(name: str, of: str, latex: str, *parameters: str) -> Variable:
    meaning = f"log of the {of}, a formula in {' and '.join(parameters)}"
    latex = rf"\log {latex}"
    return Variable(
        name, meaning, NOT_NEGATIVE, parameters=parameters, latex=latex, hint=_BY_COUNTING_FAMILY
    )


NOTATION = (
    Variable("n", "tasks", whole=True, counts="tasks"),
    Variable("m", "examples per task", whole=True, counts="examples per task", per="n"),
    Variable("eps", "accuracy", vacuous_from=1),
    Variable("eps1", "radius for the output maps"),
    Variable("eps2", "radius for the features"),
    Variable("delta", "chance of failure", "(0, 1)"),
    Variable("alpha", "relative accuracy", "(0, 1)"),
    Variable("nu", "scale below which deviations count as absolute"),
    Variable("d", "inputs", whole=True, counts="inputs"),
    Variable("l", "hidden units", whole=True, counts="hidden units"),
    Variable("k", "features", whole=True, counts="features"),
    Variable("W", "shared weights", whole=True, counts="shared weights"),
    Variable(
        "d_H",
        "dimension function at n",
        NOT_NEGATIVE,
        whole=True,
        latex=r"d_{\mathbb{H}}(n)",
        varies_with=("n",),
        hint=_BY_BOOLEAN_FAMILY,
    ),
    *_capacity("", "one hypothesis space", r"\mathcal{C}(#1, \mathcal{H}_l)"),
    *_capacity("_n", "the n-task class", r"\mathcal{C}(#1, \mathbb{H}^n_l)", "n"),
    *_capacity("_1", "the union of the spaces", r"\mathcal{C}(#1, \mathbb{H}^1_l)"),
    *_capacity("_star", "the family", r"\mathcal{C}(#1, \mathbb{H}^*)"),
    *_capacity("_G", "the output maps", r"\mathcal{C}(#1, \mathcal{G}_l)", hint=""),
    *_capacity("_F", "the features", r"\mathcal{C}_{\mathcal{G}_l}(#1, \mathcal{F})", hint=""),
    Variable(
        "Pi",
        "growth function",
        "[1, inf)",
        parameters=("n", "m"),
        latex=r"\Pi_{\mathbb{H}}(#1, #2)",
    ),
    Variable(
        "logPi",
        "log of the growth function, a formula in n and m",
        NOT_NEGATIVE,
        parameters=("n", "m"),
        latex=r"\log \Pi_{\mathbb{H}}(#1, #2)",
        hint=_BY_BOOLEAN_FAMILY,
    ),
    _count("logArrays", "loss arrays on n tasks of m examples", r"\Pi_\ell(#1, #2)", "n", "m"),
    _count("logShared", "shared part's factor in that count, on t examples in all", "S(#1)", "t"),
    _count("logHead", "loss patterns of one head on t examples", r"\mathrm{Head}(#1)", "t"),
    _count("logGroups", "feature maps that heads can tell apart on t examples", r"\Phi(#1)", "t"),
    Variable("er_P", "true error on the given tasks", "[0, 1]", latex=r"\mathrm{er}_P"),
    Variable("er_Q", "expected best error on a new task", "[0, 1]", latex=r"\mathrm{er}_Q"),
    Variable("emp_z", "error on the sample", "[0, 1]", latex=r"\widehat{\mathrm{er}}_z"),
    Variable(
        "emp_P", "mean best error on the drawn tasks", "[0, 1]", latex=r"\widehat{\mathrm{er}}_P"
    ),
    Variable("opt_P", "least error in the family", "[0, 1]", latex=r"\mathrm{opt}_P"),
)

VC_DIMENSION = Variable("d", "VC dimension", whole=True)
ONE_TASK_EXAMPLES = Variable("m", "examples", whole=True, counts="examples")
EPS_AT_MOST_ONE = Variable("eps", "accuracy", "(0, 1]", vacuous_from=1)

FROM_LOGARITHMS = (
    *(Definition(f"C{of}", f"exp(logC{of}(r))") for of in ("", "_1", "_star", "_G", "_F")),
    Definition("C_n", "exp(logC_n(r, n))"),
    Definition("logC_1", "logC_n(r, 1)"),
    Definition("Pi", "exp(logPi(n, m))"),
)

SHARED_WEIGHTS = (
    Definition("W", "l*(d + 1) + k*(l + 1)", identity=True),
    Definition("d", "(W - k*(l + 1))/l - 1", identity=True),
)


def with_confidence(scope: str) -> Sense:
    return Sense.of("1 - delta", scope)


def relative_gap(x: str, y: str) -> str:
    """The distance d_nu between two errors."""
    return f"abs({x} - {y})/({x} + {y} + nu)"
