"""Which study a resource stands for, and which of two resources gets a study that both claim."""

import re
import threading
from collections.abc import Callable

from boss_core.api.resources import GROUP, KINDS
from boss_operator.kube_api import Api, Object

ID_ANNOTATION = f"{GROUP}/study-id"


def study_id(resource: Object) -> str | None:
    """None until `stamp` has written the id into an annotation."""
    kind, metadata = KINDS[resource["kind"]], resource["metadata"]
    if chosen := resource["spec"].get("studyId"):
        return kind.folder_of(chosen)
    stamp = metadata.get("annotations", {}).get(ID_ANNOTATION, "")
    # A manifest that was copied under another name still has the original's annotation.
    fits = re.fullmatch(rf"{re.escape(metadata['name'])}-[0-9a-f]{{8}}", stamp)
    return kind.folder_of(stamp) if fits else None


def stamp(api: Api, resource: Object) -> None:
    metadata = resource["metadata"]
    annotations = {ID_ANNOTATION: f"{metadata['name']}-{metadata['uid'][:8]}"}
    api.patch_metadata(resource, annotations=annotations)


class Claims:
    """The first resource keeps a study for as long as it exists."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders: dict[str, str] = {}

    def rival(
        self, api: Api, resource: Object, key: str, recorded: Callable[[], str | None]
    ) -> str | None:
        """The name of the resource that holds the study, unless this one does from now on."""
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
