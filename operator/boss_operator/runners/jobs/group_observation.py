"""Reads the state of an attempt off its several pods, which live and die together."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from boss_core.api import reasons
from boss_operator.kube_api import Object
from boss_operator.ledger.records import Fault
from boss_operator.runners import Observation, doubt
from boss_operator.runners.jobs import observation

PLACEMENT_DEADLINE = timedelta(minutes=2)  # and up to a minute more
TIME_FOR_A_CAUSE = timedelta(seconds=60)  # Kubernetes takes 50 s to notice a lost node
_NODE_LOST = Fault.infrastructure("NodeLost", "Its node does not answer.")


def observe_group(
    job: Object, pods: Mapping[int, Object], warnings: observation.Warnings, now: datetime
) -> Observation:
    """Observe a group, whose `pods` are by rank."""
    members = _members(job, pods, warnings, now)
    states = {member.state for member in members}
    starts = [member.started_at for member in members if member.started_at]
    ends = [member.ended_at for member in members if member.ended_at]
    waits = [now - (member.held_since or now) for member in members]
    seen = Observation(
        "Running",
        started_at=max(starts) if len(starts) == len(members) else None,
        ended_at=max(ends, default=None),
        node=members[0].node if all(member.node for member in members) else None,
        held_since=now - sum(waits, timedelta()) / len(members),  # so that each pod counts once
    )
    fault = _first_cause(members, pods, now) or _half_placed(job, members, now)
    if members[0].state == "Ended" and not members[0].fault:
        return replace(seen, state="Ended", fault=fault)
    if fault:
        is_saving = members[0].state in ("Running", "Stopping")
        return replace(seen, state="Stopping" if is_saving else "Ended", fault=fault)
    if "Stopping" in states or any(m.state == "Ended" and m.fault for m in members):
        return replace(seen, state="Stopping")
    if "Waiting" in states:
        return replace(seen, state="Waiting", fault=_obstacle(members))
    return seen


def _members(
    job: Object, pods: Mapping[int, Object], warnings: observation.Warnings, now: datetime
) -> list[Observation]:
    status, ranks = job.get("status", {}), range(job["spec"]["completions"])
    done, failed = (_indexes(status.get(f"{kind}Indexes", "")) for kind in ("completed", "failed"))
    members, unborn = [], None
    for rank in ranks:
        if rank in pods:
            seen = observation.observe(job, pods[rank], warnings, now)
        elif rank in done | failed:
            seen = Observation("Ended", observation.POD_GONE)
        else:
            seen = unborn = unborn or observation.observe(
                job | {"status": {}}, None, warnings, now
            )
        # Its part is done, so its node may be taken away while the first pod uploads.
        members.append(replace(seen, state="Ended", fault=None) if rank in done - {0} else seen)
    return members


def _indexes(text: str) -> set[int]:
    """Parse a list such as 1,3-5."""
    spans = (span.split("-") for span in text.split(",") if span)
    return {index for span in spans for index in range(int(span[0]), int(span[-1]) + 1)}


def _first_cause(
    members: Sequence[Observation], pods: Mapping[int, Object], now: datetime
) -> Fault | None:
    """Return the fault that ended the group, once that is known.

    Whatever ends one pod ends the others, and their nodes may report it first. So a crash or an
    interruption counts only if no other pod comes up with a better explanation.
    """
    faults = {rank: m.fault for rank, m in enumerate(members) if m.state == "Ended" and m.fault}
    if not faults:
        return None
    rank = min(faults, key=lambda r: (doubt(faults[r]), members[r].ended_at or now))
    fault, crashed_at = faults[rank], members[rank].ended_at
    alive = {other: member for other, member in enumerate(members) if member.state != "Ended"}
    if doubt(fault) > 1 and crashed_at and alive:
        if (
            any(m.state == "Stopping" for m in alive.values())
            or now < crashed_at + TIME_FOR_A_CAUSE
        ):
            return None
        for other, member in alive.items():
            if member.state == "Waiting" and members[rank].started_at:
                message = f"Pod {other} had not started when pod {rank} failed. {fault.message}"
                return Fault.infrastructure(reasons.GROUP_INCOMPLETE, message)
            if member.state == "Running" and observation.has_lost_its_node(pods[other]):
                rank, fault = other, _NODE_LOST
    return fault.introduced(f"Pod {rank}:") if rank else fault


def _half_placed(job: Object, members: Sequence[Observation], now: datetime) -> Fault | None:
    """Return a fault if some pods have held their nodes for too long while others have none."""
    unplaced = [member for member in members if member.state == "Waiting" and not member.node]
    since = min((member.held_since for member in members if member.held_since), default=now)
    # Of two groups that hold each other's nodes, one should give up first.
    stagger = timedelta(seconds=zlib.crc32(job["metadata"]["name"].encode()) % 60)
    if not unplaced or now - since < PLACEMENT_DEADLINE + stagger:
        return None
    message = (
        f"{len(unplaced)} of its {len(members)} pods found no node, so the others gave theirs up. "
        "If they can never fit, lower trials.nodes."
    )
    if obstacle := _obstacle(unplaced):
        message += f" {obstacle.message}"
    return Fault.infrastructure(reasons.GROUP_INCOMPLETE, message)


def _obstacle(members: Sequence[Observation]) -> Fault | None:
    faults = [member.fault for member in members if member.fault]
    return min(faults, key=lambda fault: fault.cause != "Configuration", default=None)
