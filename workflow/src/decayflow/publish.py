"""A lasting copy of results, with no events or models, that grows study by study."""

import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from decayflow.analysis.table import Table, save_tables
from decayflow.errors import InputError
from decayflow.figures.report import Section, report_html, summary_text
from decayflow.files import read_json, write_json, write_text

# A study's part of the report, from which the report is written again without the study's run.
SECTION = "section.json"
PUBLISHED_FORMAT_VERSION = 1


def _read(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = read_json(path)
    if content["format_version"] > PUBLISHED_FORMAT_VERSION:
        raise InputError(f"{path}: was published by a later decayflow; upgrade this one")
    return content


def _models_and_columns(section: Section) -> set[str]:
    """What a run lacks if it leaves out an overlay or a matched study."""
    tables = {exhibit["name"]: exhibit for exhibit in section.exhibits}
    models = {row[0].partition(", α")[0] for row in section.table("settings")}
    return models | set(tables.get("paper_table_1", {}).get("columns", []))


def refuse_losses(target: Path, scale: str, sections: list[Section]) -> None:
    new = {section.name: _models_and_columns(section) for section in sections}
    for path in target.glob(f"*/{SECTION}"):
        old = _read(path)
        if old["scale"] != scale:
            raise InputError(
                f"{target} holds results of scale {old['scale']}, and this run has scale {scale}; "
                f"pass --config scale={old['scale']}, or move that folder away"
            )
        published = _models_and_columns(Section(**old["section"]))
        if lost := published - new.get(path.parent.name, published):
            raise InputError(
                f"{path.parent} holds what this run lacks: {'; '.join(sorted(lost))}. Run with the "
                "overlay or study that made it, or delete that folder"
            )


def publish_study(
    section: Section, files: list[Path], cost: Table | None, target: Path, scale: str
) -> None:
    """Replaces the study's folder in `target` once the new one is complete."""
    target.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=target) as scratch:
        new = Path(scratch, section.name)
        for file in files:
            folder = new / file.parent.name if file.parent.name in ("figures", "tables") else new
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / file.name)
        if cost:
            section.exhibits += save_tables({"cost": cost}, new / "tables")
        content = {"format_version": PUBLISHED_FORMAT_VERSION, "scale": scale}
        write_json(new / SECTION, content | {"section": asdict(section)})
        if (target / section.name).exists():
            (target / section.name).rename(Path(scratch, ".old"))
        new.rename(target / section.name)


def write_published_report(target: Path, scale: str, order: list[str]) -> None:
    """Of every study in `target`, those in `order` first."""
    found = {path.parent.name: path for path in sorted(target.glob(f"*/{SECTION}"))}
    names = [name for name in dict.fromkeys([*order, *found]) if name in found]
    sections = [Section(**_read(found[name])["section"]) for name in names]
    write_text(target / "report.html", report_html(target, scale, sections, embed=False))
    write_text(target / "summary.txt", summary_text(sections))
