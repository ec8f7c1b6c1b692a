"""The facts of the reporter's machine: every reader's statements, resolved by one order of trust."""

import re
from collections.abc import Callable, Iterator, Sequence

from app.analysis.gpu_choice import settle_gpus
from app.analysis.lines import Lines
from app.analysis.model import Environment, Fact, Setting
from app.analysis.readers import (
    applications,
    collect_env,
    collector,
    containers,
    dmesg,
    hip_tools,
    lspci,
    nvidia,
    os_traces,
    packages,
    paths,
    prose_gpus,
    prose_os,
    prose_rocm,
    prose_torch,
    rocm_traces,
    rocminfo,
    runtime_log,
    smi,
    system,
    torch_session,
    variables,
)
from app.analysis.readers.report import Report
from app.analysis.readers.statements import Claim, Device, Package, Statement, Trust, Variable
from app.analysis.readers.thread import reporters_part
from app.analysis.software import settle_versions
from app.analysis.system_choice import settle_system
from app.analysis.verdicts import Verdicts

READERS: tuple[Callable[[Report], Iterator[Statement]], ...] = (
    collector.read,
    collect_env.read,
    rocminfo.read,
    smi.read,
    hip_tools.read,
    lspci.read,
    nvidia.read,
    system.read,
    dmesg.read,
    runtime_log.read,
    torch_session.read,
    applications.read,
    containers.read,
    packages.read,
    paths.read,
    prose_gpus.read,
    prose_os.read,
    prose_rocm.read,
    prose_torch.read,
    variables.read,
)

_FIELDS = frozenset(Environment.__struct_fields__)
_LONGEST_VALUE = 400


def _settings(found: Sequence[Variable], lines: Lines) -> tuple[Setting, ...]:
    """One for each name and value, however often it is mentioned."""
    mentions: dict[tuple[str, str], list[Variable]] = {}
    for variable in sorted(found, key=lambda variable: variable.at):
        mentions.setdefault((variable.name, variable.value), []).append(variable)
    live = [name for (name, _), group in mentions.items() if any(variable.in_effect for variable in group)]
    settings = []
    for (name, value), group in mentions.items():
        telling = max(group, key=lambda variable: (bool(variable.in_effect), variable.tried))
        # Of several values for one name, nothing says which the failing run had.
        in_effect = None if telling.in_effect and live.count(name) > 1 else telling.in_effect
        tried = any(variable.tried for variable in group)
        settings.append(Setting(name, value, lines.number(telling.at), in_effect, tried))
    return tuple(settings)


def _packages(found: Sequence[Package]) -> dict[str, str]:
    ranked = sorted(found, key=lambda package: (package.source.trust, -package.at))
    return {package.name: package.version for package in ranked}


def _model_number(cpu: str) -> str:
    number = re.search(r"\d{3,5}", cpu)
    return number[0] if number else cpu


def _fact(claim: Claim, lines: Lines) -> Fact:
    return Fact(claim.name, claim.value[:_LONGEST_VALUE], lines.number(claim.at), claim.source.label)


def _names_no_system(verdicts: Verdicts) -> bool:
    os = verdicts.believed.get("os")
    return os is None or (os.value == "other-linux" and os.source.trust <= Trust.HINT)


def _fall_back_on(traces: Iterator[Claim], verdicts: Verdicts) -> None:
    """Weak signs are read only where nothing states the fact, and the first of them is believed."""
    if trace := next(traces, None):
        verdicts.believed[trace.name] = trace


def read_environments(texts: Sequence[Lines]) -> list[Environment]:
    """Reader by reader, which is quicker than report by report."""
    reports = [reporters_part(Report(lines.text)) for lines in texts]
    statements: list[list[Statement]] = [[] for _ in reports]
    for reader in READERS:
        for found, said in zip(statements, map(reader, reports), strict=True):
            found.extend(said)
    return list(map(_resolved, texts, reports, statements, strict=True))


def _resolved(lines: Lines, report: Report, statements: list[Statement]) -> Environment:
    verdicts = Verdicts()
    devices: list[Device] = []
    found_variables: list[Variable] = []
    found_packages: list[Package] = []
    for statement in statements:
        if isinstance(statement, Claim):
            verdicts.add(statement)
        elif isinstance(statement, Device):
            devices.append(statement)
        elif isinstance(statement, Variable):
            found_variables.append(statement)
        else:
            found_packages.append(statement)

    settle_system(verdicts)
    if _names_no_system(verdicts):
        _fall_back_on(os_traces.read(report), verdicts)
    settle_versions(verdicts)
    if not verdicts.value("rocm"):
        _fall_back_on(rocm_traces.read(report), verdicts)
    verdicts.settle("cpu", _model_number)
    verdicts.settle("python", lambda version: tuple(version.split(".")[:2]))
    for name in list(verdicts.claims):
        verdicts.settle(name)
    gpus = settle_gpus(devices, found_variables, verdicts, lines)

    facts = tuple(_fact(claim, lines) for claim in verdicts.believed.values())
    known = {fact.name: fact.value for fact in facts}
    value = known.get
    return Environment(
        gfx=value("gfx"),
        reported_gfx=value("reported_gfx"),
        gpu=value("gpu"),
        rocm=value("rocm"),
        rocm_build=value("rocm_build"),
        rocm_system=value("rocm_system"),
        torch=value("torch"),
        torch_flavor=value("torch_flavor"),
        torch_origin=value("torch_origin"),
        torch_date=value("torch_date"),
        arch_list=tuple(known["arch_list"].split()) if "arch_list" in known else None,
        os=value("os"),
        os_version=value("os_version"),
        kernel=value("kernel"),
        container=known["container"] == "true" if "container" in known else None,
        cpu=value("cpu"),
        python=value("python"),
        glibc=value("glibc"),
        application=value("application"),
        nvidia=known["nvidia"] == "true" if "nvidia" in known else None,
        gpus=tuple(gpus),
        settings=_settings(found_variables, lines),
        packages=_packages(found_packages),
        probes={name: value for name, value in known.items() if name not in _FIELDS},
        facts=facts,
        disagreements=tuple(_fact(claim, lines) for claim in verdicts.overruled),
    )
