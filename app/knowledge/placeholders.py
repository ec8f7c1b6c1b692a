"""`{{name}}` in a known issue. Values come from our tables or are rebuilt from numbers, never from report text."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from app.analysis.hardware import is_target
from app.knowledge import overrides
from app.knowledge.builds import install_command, restore_command
from app.knowledge.machine import Machine
from app.knowledge.versions import dotted, numbers

PLACEHOLDER = re.compile(r"\{\{ ?(\w+) ?\}\}")
GPU_CHECK = (
    "python -c \"import torch; x = torch.ones(8, 8, device='cuda'); "
    'print(torch.cuda.get_device_name(), (x @ x).sum().item())"'
)
REMOVE_TORCH = "python -m pip freeze > packages-before.txt\npython -m pip uninstall -y torch torchvision torchaudio"
_LINUX_ONLY = "# For Linux. On Windows or WSL, take the install command from the compatibility page."
_TORCH_LIB = (
    "$(python -c \"import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])\")/lib"
)


class PackageManager(NamedTuple):
    install: str
    remove: str
    update_kernel: str


_APT = PackageManager("sudo apt install", "sudo apt remove", "sudo apt update && sudo apt full-upgrade")
_DNF = PackageManager("sudo dnf install", "sudo dnf remove", "sudo dnf upgrade --refresh 'kernel*' '*-firmware'")
_PACKAGE_MANAGERS: dict[str | None, PackageManager] = {
    "ubuntu": _APT,
    "debian": _APT,
    "wsl": _APT,
    "fedora": _DNF,
    "rhel": _DNF,
    "arch": PackageManager("sudo pacman -S", "sudo pacman -R", "sudo pacman -Syu"),
    "suse": PackageManager("sudo zypper install", "sudo zypper remove", "sudo zypper update 'kernel-*'"),
}
_ANY_PACKAGE_MANAGER = PackageManager(
    "# With your package manager, install:",
    "# With your package manager, remove:",
    "# Update the kernel and linux-firmware with your package manager",
)


class Placeholder(NamedTuple):
    meaning: str
    value: Callable[[Machine], str | None]
    unknown: str | None = None  # shown in place of an unknown value; None: a step that needs it is left out


def _packages(machine: Machine) -> PackageManager:
    return _PACKAGE_MANAGERS.get(machine.environment.os, _ANY_PACKAGE_MANAGER)


def _release(version: str | None, digits: int = 3) -> str | None:
    return dotted(numbers(version)[:digits]) or None


def _target(gfx: str | None) -> str | None:
    return gfx if gfx and is_target(gfx) else None


def _build_target(machine: Machine) -> str | None:
    return machine.override_target if machine.override_wrong is False else machine.gfx


def _install_torch(machine: Machine) -> str | None:
    command = install_command(machine.gfx, machine.environment.os)
    if command is None or not machine.torch_is_replaceable:
        return None
    if machine.environment.torch_origin == "distribution":
        return f"python -m venv ~/rocm-venv\nsource ~/rocm-venv/bin/activate\n{command}"
    if machine.windows is None and "pytorch.org" in command:
        return f"{_LINUX_ONLY}\n{REMOVE_TORCH}\n{command}"
    return f"{REMOVE_TORCH}\n{command}"


def _restore_torch(machine: Machine) -> str:
    if machine.environment.torch_origin == "distribution":
        return "deactivate  # the system's packages were not touched"
    return (
        restore_command(machine.environment) or "# Reinstall the versions in packages-before.txt from their own index"
    )


PLACEHOLDERS = {
    "gfx": Placeholder("The GPU's target", lambda m: m.gfx, "<your gfx target>"),
    "igpu_gfx": Placeholder(
        "The target of the iGPU beside it", lambda m: _target(m.stray_igpu.gfx if m.stray_igpu else None), "<iGPU>"
    ),
    "override_gfx": Placeholder(
        "The target that the override in effect names", lambda m: _target(m.override_target), "<another target>"
    ),
    "build_gfx": Placeholder(
        "The target to compile for: the GPU's, or that of a sound override", _build_target, "<your gfx target>"
    ),
    "rocm": Placeholder("ROCm's major.minor", lambda m: _release(m.environment.rocm, 2), "<ROCm version>"),
    "torch": Placeholder("torch's release number", lambda m: _release(m.environment.torch), "<torch version>"),
    "python": Placeholder("Python's major.minor", lambda m: _release(m.environment.python, 2), "<Python version>"),
    "kernel": Placeholder("The kernel's release number", lambda m: _release(m.environment.kernel), "<kernel version>"),
    "card_index": Placeholder(
        "The card's number for HIP_VISIBLE_DEVICES",
        lambda m: None if m.card_index is None else str(m.card_index),
        "<card number>",
    ),
    "override": Placeholder(
        f"The safe value of {overrides.VARIABLE}; without one, the step is left out", lambda m: m.safe_override
    ),
    "install_torch": Placeholder(
        "Commands that put the current build for this GPU and OS in torch's place; without one, the step is left out",
        _install_torch,
    ),
    "restore_torch": Placeholder("Their undo", _restore_torch),
    "gpu_check": Placeholder("A command that computes on the GPU and prints its name and 512.0", lambda _: GPU_CHECK),
    "torch_lib": Placeholder("A shell expression for torch's `lib` folder", lambda _: _TORCH_LIB),
    "install": Placeholder("`sudo apt install`, or this distribution's equivalent", lambda m: _packages(m).install),
    "remove": Placeholder("Its undo", lambda m: _packages(m).remove),
    "update_kernel": Placeholder(
        "A command that updates the kernel and GPU firmware", lambda m: _packages(m).update_kernel
    ),
}


class Unfillable(LookupError):
    """The text needs a value that does not exist for this machine."""


def fill(template: str, machine: Machine) -> str:
    if "{{" not in template:
        return template
    parts = list(_parts(template))
    for place in range(1, len(parts), 2):
        placeholder = PLACEHOLDERS[parts[place]]
        text = placeholder.value(machine) or placeholder.unknown
        if text is None:
            raise Unfillable(parts[place])
        parts[place] = text
    return "".join(parts)


@lru_cache(maxsize=2048)
def _parts(template: str) -> tuple[str, ...]:
    """Text and placeholders' names, by turns."""
    return tuple(PLACEHOLDER.split(template))
