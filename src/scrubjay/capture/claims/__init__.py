"""Tell whether a later statement takes the place of an earlier one. A wrong replacement costs more than a miss."""

from .features import Embed
from .finding import Claim, claims_in, lone_remark
from .twins import Verdict
from .verdict import compare
from .words import values_in

__all__ = ["Claim", "Embed", "Verdict", "claims_in", "compare", "lone_remark", "values_in"]
