from . import errors as errors
from . import finite as finite
from . import sim as sim
from . import theorems as theorems
from ._api.check import Verdict as Verdict
from ._api.check import assert_proved as assert_proved
from ._api.check import check as check
from ._api.check import check_file as check_file
from ._api.check import tighten as tighten
from ._api.check import verify as verify
from ._api.solve import evaluate as evaluate
from ._api.solve import solve as solve
from .errors import BoundcalcError as BoundcalcError
from .errors import InputError as InputError

__version__: str
