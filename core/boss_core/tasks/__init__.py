"""What a manifest may say about each task of the built-in trainer. It needs no torch.

Each task is declared by one module here, and implemented by the folder of the same name in
`boss_trainer.tasks`. Other code asks what a task can do, and never which task it is.
"""

from boss_core.tasks import classification, multi_label, regression, segmentation, semi_supervised

TASKS = (
    classification.TASK,
    multi_label.TASK,
    regression.TASK,
    semi_supervised.TASK,
    segmentation.TASK,
)

BY_NAME = {task.name: task for task in TASKS}
DEFAULT_TASK = TASKS[0].name
METRIC_GOALS = {name: goal for task in TASKS for name, goal in task.metrics.items()}
TASK_MODELS = [name for task in TASKS for name in task.models]

# The tasks that have each trait of `TaskSpec`, as lists that read the same in Python and in CEL.
OUTPUT_CLASS_LOGITS = [task.name for task in TASKS if task.outputs_class_logits]
TAKE_LOSS = [task.name for task in TASKS if task.takes_loss]
TAKE_NO_POLICY = [task.name for task in TASKS if not task.takes_policy]
FINE_TUNE = [task.name for task in TASKS if task.fine_tunes]
REGULARIZE = [task.name for task in TASKS if task.regularizes]
