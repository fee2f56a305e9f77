"""Finds a resource's study ID, and decides which of two resources with one ID owns it."""

import re
import threading
from collections.abc import Callable

from boss_core.api.resources import GROUP, KINDS
from boss_operator.kube_api import Api, Object

ID_ANNOTATION = f"{GROUP}/study-id"


def study_id(resource: Object) -> str | None:
    """Return the id, or None until `assign_id` has written it into an annotation."""
    kind, metadata = KINDS[resource["kind"]], resource["metadata"]
    if chosen := resource["spec"].get("studyId"):
        return kind.folder_of(chosen)
    assigned = metadata.get("annotations", {}).get(ID_ANNOTATION, "")
    # A manifest that was copied under another name still has the original's annotation.
    fits = re.fullmatch(rf"{re.escape(metadata['name'])}-[0-9a-f]{{8}}", assigned)
    return kind.folder_of(assigned) if fits else None


def assign_id(api: Api, resource: Object) -> None:
    metadata = resource["metadata"]
    annotations = {ID_ANNOTATION: f"{metadata['name']}-{metadata['uid'][:8]}"}
    api.patch_metadata(resource, annotations=annotations)


class Holders:
    """The resource that holds each study. The first keeps it for as long as it exists."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders: dict[str, str] = {}

    def acquire(
        self, api: Api, resource: Object, key: str, recorded: Callable[[], str | None]
    ) -> str | None:
        """Make this resource the holder, or return the name of the one that is."""
        name = resource["metadata"]["name"]
        known = None if key in self._holders else recorded()
        with self._lock:
            holder = self._holders.get(key, known)
            if holder and holder != name:
                other = api.get_study(KINDS[resource["kind"]], holder)
                if other and study_id(other) == study_id(resource):
                    return holder
            self._holders[key] = name
        return None
