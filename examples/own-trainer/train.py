"""Softmax regression on scikit-learn's digits, by plain SGD in NumPy.

Of the spec, it reads the sizes and the seed of the splits, training.epochs and export.
"""

import json

import numpy as np
from contract import Attempt, digest, refuse
from safetensors.numpy import load, save
from sklearn.datasets import load_digits

BATCH_SIZE = 32
PIXELS, CLASSES = 64, 10


def main():
    attempt = Attempt()
    dataset = attempt.assignment["dataset"]
    if dataset.get("name") != "digits" or dataset["selectOn"] != "Validation":
        refuse("This trainer knows only the digits, and selects on their validation split.")
    training, validation, test = splits(dataset)
    if "winner" in attempt.assignment:
        export(attempt, test)
    else:
        train(attempt, training, validation)


def splits(dataset):
    images, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(dataset["splitSeed"]).permutation(len(labels))
    sizes = (dataset.get("test", 0), dataset["validation"])
    counts = [round(size * len(labels) if size < 1 else size) for size in sizes]
    parts = np.split(order, np.cumsum(counts))
    return [(images[part] / 16, labels[part]) for part in reversed(parts)]


def train(attempt, training, validation):
    assignment, epochs, best = attempt.assignment, [], None
    student, teacher = (
        load(attempt.read_checkpoint(assignment[role])) if role in assignment else None
        for role in ("student", "teacher")
    )
    model = student or {"weight": np.zeros((PIXELS, CLASSES)), "bias": np.zeros(CLASSES)}
    random, (images, labels) = np.random.default_rng(assignment["seed"]), training
    for _ in range(assignment["training"]["epochs"]):
        batches = np.array_split(random.permutation(len(labels)), len(labels) // BATCH_SIZE + 1)
        loss = np.mean(
            [step(model, teacher, images[b], labels[b], assignment["parameters"]) for b in batches]
        )
        if not np.isfinite(loss):
            attempt.finish("Diverged", message="The loss is not finite.")
            return
        score = error(model, *validation)
        if best is None or score < best:
            best, weights = score, save(model)
        epochs.append({"loss": loss, "score": score})
        attempt.report([epoch["score"] for epoch in epochs])
    attempt.write("model.safetensors", weights)
    attempt.finish("Succeeded", score=best, weights=digest(weights), epochs=epochs)


def step(model, teacher, images, labels, parameters):
    """Updates the model, and returns its loss on the batch."""
    outputs, wanted = logits(model, images), np.eye(CLASSES)[labels]
    log_probabilities = outputs - np.logaddexp.reduce(outputs, axis=1, keepdims=True)
    loss = -(wanted * log_probabilities).sum(axis=1).mean()
    slope = (np.exp(log_probabilities) - wanted) / len(labels)  # d(loss) / d(output)
    if teacher:
        alpha, gap = parameters["alpha"], outputs - logits(teacher, images)
        loss = alpha * loss + (1 - alpha) * np.mean(gap**2)
        slope = alpha * slope + (1 - alpha) * 2 * gap / gap.size
    rate, l2 = parameters["stepSize"], parameters["l2"]
    model["weight"] = model["weight"] - rate * (images.T @ slope + l2 * model["weight"])
    model["bias"] = model["bias"] - rate * slope.sum(axis=0)
    return loss


def logits(model, images):
    return images @ model["weight"] + model["bias"]


def error(model, images, labels):
    return np.mean(logits(model, images).argmax(axis=1) != labels)


def export(attempt, test):
    assignment = attempt.assignment
    winner, settings = assignment["winner"], assignment.get("export", {})
    if "onnx" in settings.get("formats", []):
        refuse("This trainer writes no ONNX. Take it out of export.formats.")
    weights = attempt.read_checkpoint(winner)
    test_score = error(load(weights), *test) if len(test[1]) else None
    parents = {r: assignment[r]["trial"] for r in ("student", "teacher") if r in assignment}
    card = {
        **{field: assignment[field] for field in ("version", "task", "metric")},
        "model": {**assignment["model"], "args": None},  # they may hold a key
        "weights": winner["digest"],
        "classes": [str(digit) for digit in range(CLASSES)],
        "inputShape": [PIXELS],
        "selectedOn": "Validation",
        "score": winner["score"],
        "testScore": test_score,
        "lineage": {"trial": winner["trial"], "parameters": assignment["parameters"], **parents},
    }
    files = {"model.safetensors": weights, "model.json": json.dumps(card, indent=2).encode()}
    for name, data in files.items():
        attempt.write(name, data)
    if "uri" in settings:
        attempt.copy_to(settings["uri"], files)
    attempt.finish("Succeeded", score=test_score, weights=winner["digest"])


if __name__ == "__main__":
    main()
