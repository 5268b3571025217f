"""Three everyday jobs, certified to 20 digits, beside mpmath at 20 digits and SciPy's floats.

mpmath is handed two starts near the root, and SciPy a bracket;
boundcalc gets the formula as text, and nothing else.
Every call has new values, and the answers must agree. Exits with 1 if a target is missed.
"""

import math
import sys

import mpmath
from grid import aligned
from scipy import optimize, stats
from timing import in_turns

import boundcalc as bc

MOST_TIMES_SCIPY = 10
DELTA, ERRORS, LEVEL = 1e-5, 38, 0.025


def noise(step):
    """The least noise for which the Gaussian mechanism is (eps, delta)-private."""
    eps = (1000 + step) / 1000
    condition = "Phi(1/(2*s) - eps*s) - exp(eps)*Phi(-1/(2*s) - eps*s) <= delta"

    def excess(law, exp):
        return lambda s: law(0.5 / s - eps * s) - exp(eps) * law(-0.5 / s - eps * s) - DELTA

    return (
        lambda: bc.solve(condition, "s", eps=eps, delta=DELTA)["s"],
        lambda: mpmath.findroot(excess(mpmath.ncdf, mpmath.exp), (3 / eps, 3.5 / eps)),
        lambda: optimize.brentq(excess(stats.norm.cdf, math.exp), 1, 4),
    )


def limit(step):
    """The upper Clopper-Pearson limit, for which SciPy needs no search."""
    n = 200 + step

    def excess(p):
        return mpmath.betainc(n - ERRORS, ERRORS + 1, 0, 1 - p, regularized=True) - LEVEL

    return (
        lambda: bc.solve("binomial_cdf(k, n, p) <= level", "p", k=ERRORS, n=n, level=LEVEL)["p"],
        lambda: mpmath.findroot(excess, (1.3 * ERRORS / n, 1.4 * ERRORS / n)),
        lambda: stats.beta.ppf(1 - LEVEL, ERRORS + 1, n - ERRORS),
    )


def chernoff(step):
    """Chernoff's bound on the chance that n fair signs add up to 40 or more."""
    n = 200 + step

    def bound(library):
        return lambda t: library.exp(-40 * t) * library.cosh(t) ** n

    def by_mpmath():
        f = bound(mpmath)
        return f(mpmath.findroot(lambda t: mpmath.diff(f, t) / f(t), (0.1, 0.3)))

    return (
        lambda: bc.evaluate("inf(exp(-t*a)*cosh(t)^n, t, 0, oo)", a=40, n=n).value,
        by_mpmath,
        lambda: optimize.minimize_scalar(bound(math), bounds=(0.01, 1), method="bounded").fun,
    )


JOBS = {"Gaussian noise": noise, "Clopper-Pearson limit": limit, "Chernoff infimum": chernoff}


def main() -> int:
    mpmath.mp.dps = 20
    lines, is_met = [], True
    for name, job in JOBS.items():
        answer, *others = (float(call()) for call in job(0))
        if not all(math.isclose(answer, other, rel_tol=1e-6) for other in others):
            sys.exit(f"{name}: boundcalc has {answer}, and the peers {others}")
        sides = [lambda step, job=job, side=side: job(step)[side]() for side in range(3)]
        ours, precise, floats = in_turns(sides, [20] * 3)
        is_met &= ours < precise and ours <= MOST_TIMES_SCIPY * floats
        times = (f"{1000 * seconds:.2f}" for seconds in (ours, precise, floats))
        lines.append([name, *times, f"{ours / precise:.2f}", f"{ours / floats:.1f}"])
    print(aligned(["ms", "boundcalc", "mpmath", "SciPy", "times mpmath", "times SciPy"], lines))
    print(f"Targets (under 1, and at most {MOST_TIMES_SCIPY}): {'met' if is_met else 'MISSED'}.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
