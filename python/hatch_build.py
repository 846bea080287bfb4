"""Builds the native libraries from the clone around this folder, and puts them into the wheel."""

import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def least_glibc(folder: Path) -> int:
    """Returns the minor version of the oldest glibc whose Linux runs the libraries."""

    def newest(prefix: str, pattern: str) -> int:
        headers = subprocess.check_output(["objdump", "--private-headers", *folder.glob(pattern)], text=True)
        return max(map(int, re.findall(rf"\b{re.escape(prefix)}(\d+)", headers)), default=0)

    # GEOS uses the system's libstdc++, of which manylinux_2_34 promises 3.4.29. Only the builder vouches for a newer.
    if newest("GLIBCXX_3.4.", "*.so*") > 29:
        return int(platform.libc_ver()[1].split(".")[1])
    return max(34, newest("GLIBC_2.", "**/*.so*"))


class NativeLibraries(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("rhumb cannot be installed as editable, since its libraries live in the package")
        clone = Path(self.root).parent
        subprocess.run(["make", "-C", clone, "python-bundle"], check=True)
        bundle = clone / "bin" / "python"
        build_data["force_include"][str(bundle / "lib")] = "rhumb/lib"
        build_data["force_include"][str(bundle / "licenses")] = "rhumb/licenses"
        # ctypes ties the wheel to a platform, but not to a version of Python.
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-manylinux_2_{least_glibc(bundle / 'lib')}_{platform.machine()}"
