"""From the mapping that YAML gives to a checked Config, or one message that names the bad key."""

import glob
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from decayflow.config.base import unknown_key
from decayflow.config.process import Process
from decayflow.config.schema import Config, Scale
from decayflow.errors import InputError

SCALES: tuple[str, ...] = get_args(Scale)


def read_yaml(path: Path) -> dict[str, Any]:
    """A config file's content. A key given twice is an error, where YAML would keep the last."""
    try:
        with path.open("rb") as stream:
            _refuse_repeated_keys(yaml.compose(stream, yaml.CSafeLoader), path)
            stream.seek(0)
            content = yaml.load(stream, yaml.CSafeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: must hold keys and values, such as 'scale: quick'")
    return content


def _refuse_repeated_keys(node: yaml.Node | None, path: Path) -> None:
    if not isinstance(node, yaml.MappingNode):
        return
    seen = set()
    for key, value in node.value:
        if str(key.value) in seen:
            raise InputError(f"{path}, line {key.start_mark.line + 1}: {key.value} is given twice")
        seen.add(str(key.value))
        _refuse_repeated_keys(value, path)


def lay_over(base: Any, extra: Any) -> Any:
    """Merge as Snakemake does, except that values per scale are replaced as a whole."""
    if not isinstance(base, Mapping) or not isinstance(extra, Mapping):
        return extra
    if _is_per_scale(extra) and "default" in extra:
        return extra
    if _is_per_scale(extra) and not _is_per_scale(base):
        return {"default": base, **extra}
    if _is_per_scale(base) and not _is_per_scale(extra):
        return {scale: lay_over(value, extra) for scale, value in base.items()}
    return {**base, **{key: lay_over(base.get(key), value) for key, value in extra.items()}}


def _is_per_scale(value: Mapping[str, Any]) -> bool:
    return bool(value) and set(value) <= {*SCALES, "default"}


def load_config(raw: Mapping[str, Any]) -> Config:
    scale = raw.get("scale", "quick")
    if scale not in SCALES:
        raise InputError(f"scale: '{scale}' is not one of {', '.join(SCALES)}")
    try:
        config = Config.model_validate(_at_scale(raw, scale, ()))
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise InputError(_explain(first)) from None
    for key, path in _named_files(config):
        if not Path(path).expanduser().is_file():
            raise InputError(f"{key}: there is no file {path}{_neighbours(Path(path))}")
    if config.generators and not Path(config.generators).expanduser().exists():
        raise InputError(f"generators: there is no folder or script {config.generators}")
    return _expand_scans(config)


def _at_scale(value: Any, scale: str, key: tuple[str, ...]) -> Any:
    if isinstance(value, list):
        return [_at_scale(item, scale, key) for item in value]
    if not isinstance(value, Mapping):
        return value
    if not _is_per_scale(value):
        return {name: _at_scale(item, scale, (*key, str(name))) for name, item in value.items()}
    if scale not in value and "default" not in value:
        raise InputError(f"{'.'.join(key)}: has no value for scale {scale}; add it or a default")
    return _at_scale(value.get(scale, value.get("default")), scale, key)


def _explain(error: ErrorDetails) -> str:
    location = [str(part) for part in error["loc"] if part != "[key]"]
    key = ".".join(location)
    if error["type"] == "extra_forbidden":
        return f"{key}: {unknown_key(location[-1], _keys_at(location[:-1]), 'here')}"
    if error["type"] == "missing":
        return f"{key}: is required"
    if error["type"] == "value_error":
        return f"{key + ': ' if key else ''}{error['ctx']['error']}"
    if error["type"] == "string_pattern_mismatch":
        return f"{key}: a name starts with a letter and has only letters, digits and _"
    expected = "should be keys and values" if error["type"] == "model_type" else error["msg"]
    return f"{key}: {expected.removeprefix('Input ')}, not {error['input']!r}"


def _keys_at(location: list[str]) -> list[str]:
    """The keys that the schema allows below `location`."""
    kind: Any = Config
    for part in location:
        is_model = isinstance(kind, type) and issubclass(kind, BaseModel)
        kind = kind.model_fields[part].annotation if is_model else get_args(kind)[-1]
        if get_origin(kind) is UnionType:
            kind = get_args(kind)[0]
    return list(kind.model_fields)


def _named_files(config: Config) -> Iterator[tuple[str, str]]:
    if any(not process.files for process in config.processes.values()):
        yield "detector.card", config.detector.card
    for name, process in config.processes.items():
        cards = [("madgraph", process.madgraph), ("pythia", process.pythia)]
        for key, path in cards + [("decays", path) for path in process.decays]:
            if path is not None:
                yield f"processes.{name}.{key}", path


def _neighbours(path: Path) -> str:
    names = sorted(found.name for found in path.parent.glob(f"*{glob.escape(path.suffix)}"))
    return f"; that folder has {', '.join(names[:12])}" if names and path.suffix else ""


def input_files(name: str, process: Process) -> list[Path]:
    """The files that a process names, each once."""
    files: dict[Path, None] = {}
    for pattern in process.files:
        path = Path(pattern).expanduser()
        matches = [path] if path.is_file() else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
        if not matches:
            raise InputError(f"processes.{name}.files: nothing matches {pattern}")
        files.update(dict.fromkeys(Path(match).resolve() for match in matches))
    return list(files)


def _expand_scans(config: Config) -> Config:
    """A scanned signal becomes a process per value, and its studies one for each."""
    processes, studies, run = dict(config.processes), dict(config.studies), []
    for name in dict.fromkeys(config.run):
        study = config.studies[name]
        if scanned := [p for p in study.backgrounds if processes[p].scan]:
            raise InputError(f"processes.{scanned[0]}.scan: only a signal can be scanned")
        signal = processes[study.signal]
        if not signal.scan:
            run.append(name)
        for parameter, values in signal.scan.items():
            for value in dict.fromkeys(values):
                tag = f"_{parameter}_{value:.10g}".translate(str.maketrans(".-", "pm", "+"))
                processes[study.signal + tag] = signal.model_copy(
                    update={"scan": {}, "parameters": {**signal.parameters, parameter: value}}
                )
                studies[name + tag] = study.model_copy(
                    update={
                        "signal": study.signal + tag,
                        "title": f"{study.title or name}, {parameter} = {value:g}",
                        "scan_point": (name, parameter, value),
                    }
                )
                run.append(name + tag)
    return config.model_copy(update={"processes": processes, "studies": studies, "run": run})
