"""The search methods, one folder each. `suggest.py` in each is where its trials are proposed."""

from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_operator.ledger.layout import AnyLayout
from boss_operator.methods.bo_aug import BoAug
from boss_operator.methods.boss import Boss
from boss_operator.methods.budget import Budgeted
from boss_operator.reconcile.method import AnyMethod

# By kind. A kind's methods share one layout, as the ledger is read before the spec is known.
LAYOUTS: dict[str, AnyLayout] = {
    layout.kind.name: layout for layout in (Boss.layout, BoAug.layout)
}


def method_for(spec: StudySpec) -> AnyMethod:
    if isinstance(spec, BossStudySpec):
        return Budgeted() if spec.budget else Boss()
    return BoAug()
