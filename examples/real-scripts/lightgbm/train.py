"""Classifies scikit-learn's digits with boosted trees."""

import argparse

import lightgbm
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--learning-rate", type=float, default=0.1)
parser.add_argument("--num-leaves", type=int, default=31)
parser.add_argument("--feature-fraction", type=float, default=0.8)
parser.add_argument("--rounds", type=int, default=100)
parser.add_argument("--init-model", help="a model to add trees to")
parser.add_argument("--output", default="model.txt")
args = parser.parse_args()

x_train, x_val, y_train, y_val = train_test_split(*load_digits(return_X_y=True), random_state=0)
train = lightgbm.Dataset(x_train, y_train)
booster = lightgbm.train(
    {
        "objective": "multiclass",
        "num_class": 10,
        "learning_rate": args.learning_rate,
        "num_leaves": args.num_leaves,
        "feature_fraction": args.feature_fraction,
        "verbosity": -1,
    },
    train,
    args.rounds,
    valid_sets=[train, train.create_valid(x_val, y_val)],
    valid_names=["train", "valid"],
    init_model=args.init_model,
    callbacks=[lightgbm.log_evaluation()],
)
booster.save_model(args.output)
