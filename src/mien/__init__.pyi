from .annotations.events import write_events as write_events
from .annotations.summary import summarise as summarise
from .detection.enrolment import check_enrolment as check_enrolment, enrol as enrol
from .detection.measuring import measure as measure, prepare as prepare
from .errors import Cancelled as Cancelled, ClipError as ClipError, MienError as MienError
from .estimators import (
    CHiLassoClassifier as CHiLassoClassifier,
    CHiSLRClassifier as CHiSLRClassifier,
    LeastSquaresClassifier as LeastSquaresClassifier,
    PCPSRCClassifier as PCPSRCClassifier,
    SLRClassifier as SLRClassifier,
    SRCClassifier as SRCClassifier,
)
from .evaluation.agreement import agree as agree
from .evaluation.run import evaluate as evaluate
from .model import Model as Model, builtin as builtin, features as features, fit as fit, load as load
from .paper import reproduce_ckplus as reproduce_ckplus, reproduce_mpi as reproduce_mpi
from .report import write_report as write_report
from .solver import (
    ConvergenceWarning as ConvergenceWarning,
    Decomposition as Decomposition,
    Dictionary as Dictionary,
    decompose as decompose,
    paper_decompose as paper_decompose,
)
from .support.messages import Message as Message, Progress as Progress, listening as listening

__version__: str
