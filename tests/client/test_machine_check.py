"""What the script finds, and that the server's reader understands it."""

import pytest

from app.analysis.environment import read_environments
from app.analysis.lines import Lines

CARD = ("Radeon RX 7900 XTX", "gfx1100", "ok")


def environment_of(report):
    return read_environments([Lines(report)])[0]


def test_a_healthy_machine_is_described_in_full(machine):
    machine.gpu(110000, 0x744C)
    machine.torch(CARD)
    machine.file("opt/rocm/.info/version", "6.2.4-139\n")
    machine.file("proc/cmdline", "root=/dev/sda2 quiet iommu=pt\n")
    machine.file("sys/firmware/efi/efivars/SecureBoot-8be4df61", "\x06\0\0\0\x01")
    machine.tool(
        "dkms", "zfs/2.2, 6.8.0-48-generic, x86_64: installed\namdgpu/6.8.5, 6.8.0-48-generic, x86_64: installed"
    )
    machine.tool("dpkg-query", "linux-firmware 20240318-0ubuntu2 installed\namdgpu-dkms 1:6.8.5 config-files")
    machine.tool(
        "rocminfo", "\x1b[37mROCk module is loaded\x1b[0m\n  Uuid: GPU-5d1e0c7a9b3f2468\n    L1: 32 KB\n*** Done ***"
    )
    machine.tool("dmesg", "[    1.000000] usb 1-1: new device\n[    2.000000] kfd kfd: amdgpu: added device 1002:744c")
    machine.variables.update(HIP_VISIBLE_DEVICES="0", TORCH_HUB_TOKEN="hush", EDITOR="hush")

    report = machine.report()

    found = environment_of(report)
    assert (found.gfx, found.rocm, found.torch, found.os) == ("gfx1100", "6.2", "2.5.1+rocm6.2", "ubuntu")
    assert (found.rocm_system, found.kernel, found.container) == ("6.2.4", "6.8.0-48-generic", False)
    assert len(found.gpus) == 1
    assert "gfx1030" in found.arch_list
    assert found.packages["linux-firmware"] == "20240318-0ubuntu2"
    assert ("HIP_VISIBLE_DEVICES", "0", True) in [(s.name, s.value, s.in_effect) for s in found.settings]
    expected = {"kfd": "ok", "compute": "ok", "dkms": "installed", "secure_boot": "true", "kernel_cmdline": "iommu=pt"}
    assert expected.items() <= found.probes.items()
    assert all(part in report for part in ("GPU-<uuid>", "added device", "PyTorch version:"))
    assert not any(part in report for part in ("hush", "usb", "L1:", "Flags:", "sda2", "zfs", "config-files"))


@pytest.mark.parametrize(
    ("on_import", "verdict", "shown"),
    [
        ("libamdhip64.so.6: cannot open shared object file", "failed", "RuntimeError: libamdhip64.so.6"),
        ("crash", "crashed", "Segmentation fault"),
        ("hang", "hang", "TimeoutError: import torch did not finish within 2 s"),
    ],
)
def test_a_broken_torch_is_a_finding(machine, on_import, verdict, shown):
    machine.torch(on_import=on_import)
    report = machine.report("--timeout", "2" if on_import == "hang" else "90")
    assert environment_of(report).probes["torch_import"] == verdict
    assert shown in report


def test_a_missing_torch_is_a_finding(machine):
    machine.file("torch/__init__.py", "raise ModuleNotFoundError(\"No module named 'torch'\")", machine.site)
    assert environment_of(machine.report()).probes["torch_import"] == "missing"


def test_one_device_crashing_does_not_hide_the_others(machine):
    machine.torch(("AMD Radeon Graphics", "gfx1036", "crash"), CARD)
    probes = environment_of(machine.report()).probes
    assert (probes["compute"], probes["compute_works_on"]) == ("crashed", "1")


def test_a_wrong_result_is_a_failure(machine):
    machine.torch(CARD, total=0)
    assert "the GPU gave a wrong result" in machine.report()


def test_the_computation_can_be_left_out(machine):
    machine.torch(CARD)
    assert "compute" not in environment_of(machine.report("--no-compute")).probes


def test_a_hanging_tool_keeps_what_it_printed(machine):
    machine.tool("rocminfo", "ROCk module is loaded", then="import time; time.sleep(120)")
    report = machine.report("--timeout", "2")
    assert "rocminfo: it did not finish within 2 s" in report
    assert "ROCk module is loaded" in report


def test_the_journal_stands_in_for_a_restricted_dmesg(machine):
    machine.tool("dmesg", "dmesg: read kernel buffer failed: Operation not permitted", then="raise SystemExit(1)")
    assert "kernel log: not readable" in machine.report()
    machine.tool("journalctl", "Jan 03 10:00:00 kernel: amdgpu: ring gfx_0.0.0 timeout")
    assert "ring gfx_0.0.0 timeout" in machine.report()


def test_a_container_without_its_devices(machine):
    machine.file(".dockerenv")
    (machine.root / "dev/kfd").unlink()
    found = environment_of(machine.report())
    assert (found.container, found.probes["kfd"], found.probes["container_devices"]) == (True, "missing", "false")


def test_wsl_is_not_blamed_for_having_no_kfd(machine):
    machine.file("proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n")
    (machine.root / "dev/kfd").unlink()
    found = environment_of(machine.report())
    assert (found.os, found.probes.get("kfd")) == ("wsl", None)


def test_a_card_without_its_driver_is_still_named(machine):
    (machine.root / "sys/module/amdgpu").rename(machine.root / "sys/module/other")
    machine.file("etc/modprobe.d/blacklist-amdgpu.conf", "blacklist amdgpu\n")
    machine.tool("dkms", "amdgpu/6.8.5, 6.8.0-45-generic, x86_64: installed")
    for name, value in (("vendor", "0x1002"), ("device", "0x744c"), ("class", "0x030000")):
        machine.file(f"sys/bus/pci/devices/0000:03:00.0/{name}", value)
    found = environment_of(machine.report())
    assert found.gfx == "gfx1100"
    assert {
        "rock_module": "not-loaded",
        "amdgpu_blacklisted": "true",
        "dkms": "not-built",
    }.items() <= found.probes.items()


@pytest.mark.parametrize(("version", "target"), [(90010, "gfx90a"), (90012, "gfx90c"), (110501, "gfx1151")])
def test_the_topology_s_number_becomes_a_target(machine, version, target):
    machine.gpu(version, 0)
    assert environment_of(machine.report()).gfx == target


def test_windows_adapters_are_read():
    found = environment_of(
        "==> rocm-triage machine check <==\nos: Windows 11\n"
        "display adapter: AMD Radeon RX 7900 XTX, driver 32.0.21025.1024\n"
    )
    assert (found.os, found.gfx) == ("windows", "gfx1100")
