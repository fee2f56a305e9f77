"""The ledger: the source of truth for every study, kept in ordinary Optuna studies."""
