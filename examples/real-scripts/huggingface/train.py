"""Fine-tunes a pretrained model on a CSV file with the columns text and label."""

import csv
import random
from dataclasses import dataclass
from pathlib import Path

from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    HfArgumentParser,
    Trainer,
    TrainingArguments,
    set_seed,
)


@dataclass
class TaskArguments:
    train_file: str
    model_name_or_path: str = "distilbert/distilbert-base-uncased"
    max_length: int = 128


def accuracy(output):
    return {"accuracy": (output.predictions.argmax(-1) == output.label_ids).mean()}


def main():
    task, args = HfArgumentParser((TaskArguments, TrainingArguments)).parse_args_into_dataclasses()
    set_seed(args.seed)
    with Path(task.train_file).open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    random.Random(0).shuffle(rows)
    labels = sorted({row["label"] for row in rows})

    tokenizer = AutoTokenizer.from_pretrained(task.model_name_or_path)
    model = AutoModelForSequenceClassification.from_pretrained(
        task.model_name_or_path, id2label=dict(enumerate(labels))
    )
    examples = [
        {
            **tokenizer(row["text"], truncation=True, max_length=task.max_length),
            "label": labels.index(row["label"]),
        }
        for row in rows
    ]
    trainer = Trainer(
        model,
        args,
        train_dataset=examples[len(examples) // 5 :],
        eval_dataset=examples[: len(examples) // 5],
        processing_class=tokenizer,
        compute_metrics=accuracy,
    )
    trainer.train(resume_from_checkpoint=args.resume_from_checkpoint)
    trainer.save_model()
    trainer.save_metrics("eval", trainer.evaluate())


if __name__ == "__main__":
    main()
