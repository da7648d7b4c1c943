"""Installs the pinned generators from conda-forge, with no conda and no root."""

import asyncio
import platform
import shutil
from pathlib import Path
from typing import Any

import rattler
from numpy._core._multiarray_umath import __cpu_features__
from rattler.exceptions import GatewayError, InstallerError, SolverError

from decayflow.errors import InputError
from decayflow.files import write_json


def install_generators(pins: dict[str, Any], prefix: Path, marker: Path) -> None:
    """Fill `prefix`, and then list its packages in `marker`."""
    # A conda prefix cannot be moved, so it is built in place, over any interrupted attempt.
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        records = asyncio.run(_install(pins, prefix))
    except (GatewayError, InstallerError, SolverError) as error:
        raise InputError(f"cannot install the generators from conda-forge: {error}") from None
    write_json(marker, {record.name.normalized: str(record.version) for record in records})


async def _install(pins: dict[str, Any], prefix: Path) -> list[rattler.RepoDataRecord]:
    gateway = rattler.Gateway()
    records = await rattler.solve(
        pins["channels"], pins["dependencies"], gateway=gateway, virtual_packages=_machine()
    )
    (python,) = [record for record in records if record.name.normalized == "python"]
    python_tag = "py" + "".join(str(python.version).split(".")[:2])
    for spec in pins["standalone"]:
        found = await gateway.query(
            pins["channels"], [rattler.Platform.current()], [spec], recursive=False
        )
        builds = [record for part in found for record in part if python_tag in str(record.build)]
        records.append(max(builds, key=lambda record: record.build_number))
    await rattler.install(records, prefix, show_progress=False)
    return records


def _machine() -> list[rattler.GenericVirtualPackage]:
    """This machine with a generic CPU, so that a cluster's other nodes can run the same builds."""
    detected = [package.into_generic() for package in rattler.VirtualPackage.detect()]
    if platform.machine() != "x86_64":
        return detected
    level = "x86_64_v3" if __cpu_features__["AVX2"] else "x86_64_v2"
    generic = rattler.GenericVirtualPackage(
        rattler.PackageName("__archspec"), rattler.Version("1"), rattler.BuildString(level)
    )
    return [generic, *(p for p in detected if p.name.normalized != "__archspec")]
