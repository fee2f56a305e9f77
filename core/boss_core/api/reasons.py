"""The reasons of conditions and faults that one part of the product gives and another acts on."""

CANNOT_CONTINUE = "CannotContinue"
CHECKING_STORE_KEYS = "CheckingStoreKeys"
CHECKPOINT_LOST = "CheckpointLost"
CROWDED = "Crowded"
DEADLINE_EXCEEDED = "DeadlineExceeded"
EXPORT_LOST = "ExportLost"
EXPORTING_AGAIN = "ExportingAgain"
GPU_LIMIT = "GpuLimit"
GPU_TAKEN = "GpuTaken"
GROUP_INCOMPLETE = "GroupIncomplete"
INTERRUPTED = "Interrupted"
INVALID_SPEC = "InvalidSpec"
JOB_REFUSED = "JobRefused"
LEDGER_MISSING = "LedgerMissing"
MISCONFIGURED = "Misconfigured"
NOT_ADMITTED = "NotAdmitted"
NO_RESULT = "NoResult"
PEER_LOST = "PeerLost"
POD_REFUSED = "PodRefused"
POLICY_UNAVAILABLE = "PolicyUnavailable"
PREEMPTED = "Preempted"
SHARED_STORE_KEYS = "SharedStoreKeys"
SPEC_CHANGED = "SpecChanged"
STUDY_ID_IN_USE = "StudyIdInUse"
STORE_UNAVAILABLE = "StoreUnavailable"
STALLED = "Stalled"
SUPERSEDED = "Superseded"
SUSPENDED = "Suspended"
TIMEOUT_TOO_SHORT = "TimeoutTooShort"
WAITING_FOR_POLICY = "WaitingForPolicy"
WAITING_FOR_STUDY = "WaitingForStudy"
WORKER_ENDED = "WorkerEnded"

WAITING = (CHECKING_STORE_KEYS, WAITING_FOR_POLICY, WAITING_FOR_STUDY)
# A study that is blocked for one of these stays so until somebody fixes its input.
BAD_INPUT = (
    CANNOT_CONTINUE,
    INVALID_SPEC,
    LEDGER_MISSING,
    MISCONFIGURED,
    NO_RESULT,
    POLICY_UNAVAILABLE,
    SPEC_CHANGED,
    TIMEOUT_TOO_SHORT,
)
