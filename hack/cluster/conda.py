"""Installs conda-forge packages: `python -m hack.cluster.conda PREFIX CACHE SPEC...`."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix, cache, specs):
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]))
    # rattler's threads may still call into Python, which aborts an interpreter that is shutting down.
    os._exit(0)
