"""What `helm test` runs: is the operator ready, and could a trial use the store from here?"""

import argparse
import secrets
import sys
import urllib.error
import urllib.request

from boss_core.store import MissingError, StoreError, open_store
from boss_operator.kube.chart.store_leaks import leaks
from boss_operator.kube.tenancy.probe import reach_of_keys


def operator_problem(url: str) -> str | None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(f"{url}/readyz", timeout=10).close()
    except urllib.error.HTTPError as error:
        return f"The operator is not ready. {error.read().decode().strip()}"
    except OSError as error:
        return f"The operator does not answer at {url}: {error}"
    return None


def store_problem(uri: str) -> str | None:
    key = f".helm-test/{secrets.token_hex(8)}"  # no study id starts with a dot
    try:
        store = open_store(uri)
        store.write(key, key.encode())
        intact = store.has(key) and store.read(key, limit=len(key)) == key.encode()
        store.delete(key)
    except (StoreError, MissingError) as error:
        return f"Trials cannot use the store. {error}"
    return None if intact else f"The store did not keep {store.uri_of(key)}."


def isolation_problem(uri: str) -> str | None:
    root, _, namespace = uri.rpartition("/")
    try:
        reach = reach_of_keys(open_store(root), namespace, [])
    except StoreError as error:
        return f"Could not check that namespaces are kept apart. {error}"
    return reach and f"{reach} Limit them to that folder."


def server_problem(uri: str) -> str | None:
    try:
        found = leaks(uri)
    except StoreError as error:
        return f"Could not check that the S3 server keeps namespaces apart. {error}"
    if found:
        return (
            f"The S3 server cannot keep namespaces apart: it {', and it '.join(found)}. "
            "If it is SeaweedFS, run 4.48 or later."
        )
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operator", required=True, help="the URL of the operator's health port")
    parser.add_argument("--store", required=True, help="this namespace's folder in the store")
    parser.add_argument(
        "--confined", action="store_true", help="the keys must reach only that folder"
    )
    parser.add_argument("--shared", action="store_true", help="other namespaces use the store")
    args = parser.parse_args()
    found = [operator_problem(args.operator), unusable := store_problem(args.store)]
    if args.confined and not unusable:
        found.append(isolation_problem(args.store))
    if args.shared and not unusable:
        found.append(server_problem(args.store))
    if problems := [*filter(None, found)]:
        sys.exit("\n".join(problems))
    print(f"The operator is ready, and trials can use {args.store}.")


if __name__ == "__main__":
    main()
