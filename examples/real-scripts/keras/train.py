"""Classifies scikit-learn's digits, with the settings in a YAML file."""

import argparse
from pathlib import Path

import keras
import yaml
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--config", type=Path, default="config.yml")
config = yaml.safe_load(parser.parse_args().config.read_text())
out = Path(config["out_dir"])
out.mkdir(parents=True, exist_ok=True)

images, labels = load_digits(return_X_y=True)
x_train, x_val, y_train, y_val = train_test_split(images / 16, labels, random_state=0)

keras.utils.set_random_seed(0)
model = keras.Sequential(
    [
        keras.Input((64,)),
        keras.layers.Dense(128, activation="relu"),
        keras.layers.Dropout(config["dropout"]),
        keras.layers.Dense(10, activation="softmax"),
    ]
)
if config.get("init_weights"):
    model.load_weights(config["init_weights"])
model.compile(
    keras.optimizers.Adam(config["learning_rate"]),
    "sparse_categorical_crossentropy",
    metrics=["accuracy"],
)
model.fit(
    x_train,
    y_train,
    validation_data=(x_val, y_val),
    epochs=config["epochs"],
    verbose=config.get("verbose", 0),
    callbacks=[
        keras.callbacks.CSVLogger(out / "history.csv", append=True),
        keras.callbacks.ModelCheckpoint(
            out / "model-{epoch:02d}-{val_loss:.3f}.keras", save_best_only=True
        ),
        keras.callbacks.BackupAndRestore(out / "backup"),
    ],
)
