"""A preset may ask CMake only for libraries that ./run installs for it, whatever ran before it."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PRESETS = {
    preset["name"]: preset
    for preset in json.loads((CHECKOUT / "CMakePresets.json").read_text())["configurePresets"]
}
PACKAGES = [
    line.split()
    for line in (CHECKOUT / "scripts/packages.txt").read_text().splitlines()
    if line[:1].isalpha()
]
COMES_WITH_THE_COMPILER = {"Threads"}


def folder_of(name: str) -> str:
    preset = PRESETS[name]
    return Path(preset.get("binaryDir") or folder_of(preset["inherits"])).name


def is_installed_for(preset: str, library: str) -> bool:
    return any(
        {"core", "native", preset} & set(groups.split(","))
        and probe.startswith("header:")
        and library.lower() in f"{probe} {package}".lower()
        for groups, probe, package in PACKAGES
    )


def libraries_sought(preset: str, folder: Path) -> set[str]:
    """Configures the preset, and gives what the project's own files looked for."""
    trace = folder.with_suffix(".trace")
    tracing = ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={trace}"]
    command = ["cmake", "--preset", preset, "-B", str(folder), *tracing]
    subprocess.run(command, cwd=CHECKOUT, check=True, stdout=subprocess.DEVNULL)
    name_position = {"find_package": 0, "find_path": 1, "find_library": 1}
    calls = map(json.loads, trace.read_text().splitlines())
    return {
        call["args"][name_position[call["cmd"]]]
        for call in calls
        if call.get("cmd") in name_position and Path(call["file"]).is_relative_to(CHECKOUT)
    }


class PresetsTest(unittest.TestCase):
    def test_each_needs_only_its_own_packages(self) -> None:
        # Those that share a folder go twice, so that each meets what the others left in its cache.
        folders = [folder_of(name) for name in PRESETS]
        sharing = [name for name in PRESETS if folders.count(folder_of(name)) > 1]
        with tempfile.TemporaryDirectory() as scratch:
            for preset in [*PRESETS, *sharing]:
                with self.subTest(preset):
                    sought = libraries_sought(preset, Path(scratch, folder_of(preset)))
                    self.assertIn("Eigen", sought)
                    sought -= COMES_WITH_THE_COMPILER
                    missing = {name for name in sought if not is_installed_for(preset, name)}
                    self.assertEqual(missing, set(), "scripts/packages.txt lacks these")

    def test_scripts_configure_only_with_the_packages_and_options_of_a_preset(self) -> None:
        for script in [CHECKOUT / "run", *CHECKOUT.glob("scripts/*.sh")]:
            if script.name != "common.sh":
                self.assertNotIn("cmake --preset", script.read_text(), script.name)

    def test_scripts_name_only_groups_that_exist(self) -> None:
        known = {group for groups, _, _ in PACKAGES for group in groups.split(",")}
        for script in [CHECKOUT / "run", *CHECKOUT.glob("scripts/*.sh")]:
            for groups in re.findall(r"^ *need ([a-z ]+)", script.read_text(), re.MULTILINE):
                self.assertLessEqual(set(groups.split()), known, script.name)


if __name__ == "__main__":
    unittest.main()
