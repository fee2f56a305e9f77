"""The program of a key check's Job: tries the trials' keys on other namespaces' folders."""

import argparse
import sys

from boss_core.contract import EXIT_MISCONFIGURED
from boss_core.store import Store, StoreError, open_store
from boss_operator.kube.tenancy.isolation import allowed_actions

# No namespace has a dot in its name, so this stands for those that come later.
_ANY_OTHER = "any.other"


def reach_of_keys(root: Store, namespace: str, others: list[str]) -> str | None:
    """Describe what the keys can do in the first other folder that they reach, if any."""
    for other in [*others, _ANY_OTHER]:
        if allowed := allowed_actions(root.within(namespace), root.within(other)):
            where = f"outside {root.uri_of(namespace)}/"
            if other != _ANY_OTHER:
                where = f"in {root.uri_of(other)}/"
            return f"The store keys of the namespace {namespace} can {', '.join(allowed)} {where}."
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", required=True)
    parser.add_argument("--namespace", required=True)
    parser.add_argument("--other", action="append", default=[])
    parser.add_argument("--has-keys", action="store_true", help="the chart names a Secret")
    args = parser.parse_args()
    root = open_store(args.store)
    try:
        if reach := reach_of_keys(root, args.namespace, args.other):
            print(reach)
            sys.exit(EXIT_MISCONFIGURED)
        if args.has_keys:  # Wrong keys reach nothing, but those that replace them may.
            root.within(args.namespace).has(".probe")
    except StoreError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
