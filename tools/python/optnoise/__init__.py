"""Differential privacy with the least noise, sampled exactly.

>>> import optnoise
>>> mechanism = optnoise.staircase(epsilon=4, sensitivity=1.0, values_per_person=1)
>>> noisy = mechanism.add_noise([3.5, 8.0])

Bad input raises ValueError. A ledger's refusal raises BudgetExceededError, a kind of ValueError.
"""

from ._accounting import Accountant, account, calibrate, calibrate_to_attacker
from ._audit import Audit, AuditFinding, audit, audit_release, audit_samples
from ._choice import AboveThreshold, Chooser, choose
from ._comparison import ComparedPlan, Comparison, compare
from ._core import (
    BudgetExceededError,
    ErrorDistribution,
    Guarantee,
    TradeOff,
    __version__,
    channel_capacity,
    channel_epsilon,
    entropy,
    kl_divergence,
)
from ._leakage import (
    Funnel,
    Leakage,
    channel_leakage,
    event_leakage,
    funnel,
    funnel_curve,
    leakage,
    noise_leakage,
)
from ._ledger import Ledger, LedgerBalance, LedgerEntry, LedgerStatement
from ._mechanisms import Mechanism, best, gaussian, laplace, staircase, truncated_laplace
from ._plans import NoiseOptions, Plan, least_epsilon, optimize
from ._publications import (
    Publication,
    PublicationForecast,
    PublishedTables,
    TableForecast,
    publish,
)
from ._queries import Query, release
from ._released import FigureForecast, Forecast
from ._surveys import RandomizedResponse, ShareEstimate
from ._tables import HolderNotice, Reading

__all__ = [
    "AboveThreshold",
    "Accountant",
    "Audit",
    "AuditFinding",
    "BudgetExceededError",
    "Chooser",
    "ComparedPlan",
    "Comparison",
    "ErrorDistribution",
    "FigureForecast",
    "Forecast",
    "Funnel",
    "Guarantee",
    "HolderNotice",
    "Leakage",
    "Ledger",
    "LedgerBalance",
    "LedgerEntry",
    "LedgerStatement",
    "Mechanism",
    "NoiseOptions",
    "Plan",
    "Publication",
    "PublicationForecast",
    "PublishedTables",
    "Query",
    "RandomizedResponse",
    "Reading",
    "ShareEstimate",
    "TableForecast",
    "TradeOff",
    "__version__",
    "account",
    "audit",
    "audit_release",
    "audit_samples",
    "best",
    "calibrate",
    "calibrate_to_attacker",
    "channel_capacity",
    "channel_epsilon",
    "channel_leakage",
    "choose",
    "compare",
    "entropy",
    "event_leakage",
    "funnel",
    "funnel_curve",
    "gaussian",
    "kl_divergence",
    "laplace",
    "leakage",
    "least_epsilon",
    "noise_leakage",
    "optimize",
    "publish",
    "release",
    "staircase",
    "truncated_laplace",
]
