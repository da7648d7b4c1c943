"""The report: one HTML file that holds everything, and a few lines for the terminal."""

import base64
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2

from decayflow.files import read_json
from decayflow.tables import read_metadata

# What a reader wants first; the rest follow in the order given, and these close a section.
FIRST = ("auc", "roc", "gains", "paper_table_1", "claims", "resonances")
LAST = ("comparisons", "significance", "settings", "cutflow")


@dataclass
class Section:
    name: str
    title: str
    exhibits: list[dict[str, Any]] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)

    def table(self, name: str) -> list[list[str]]:
        return next((found["rows"] for found in self.exhibits if found["name"] == name), [])

    @property
    def verdicts(self) -> Counter[str]:
        return Counter(row[-1] for row in self.table("claims"))


def collect_sections(titles: dict[str, str], files: list[Path]) -> list[Section]:
    """`files` lie in `<study>/<folder>/`: lists of exhibits, and a dataset for its provenance."""
    sections = {name: Section(name, title) for name, title in titles.items()}
    for path in files:
        if path.suffix == ".parquet":
            sections[path.parents[1].name].provenance = _provenance(path)
        elif path.parent.name == "captions":
            sections[path.parents[1].name].exhibits += read_json(path)
    places = {name: index - len(FIRST) for index, name in enumerate(FIRST)}
    places |= {name: index + 1 for index, name in enumerate(LAST)}
    for section in sections.values():
        section.exhibits.sort(key=lambda exhibit: places.get(exhibit["name"], 0))
    return list(sections.values())


def _provenance(dataset: Path) -> dict[str, Any]:
    metadata = read_metadata(dataset, "dataset")
    return {**metadata["provenance"], "selection and objects": metadata["recipe"]}


def report_html(folder: Path, scale: str, sections: list[Section], embed: bool = True) -> str:
    """The page for `folder`. Unless it embeds the figures, it links to their files."""

    def picture(study: str, name: str) -> dict[str, Any]:
        file = f"{study}/figures/{name}.png"
        png = (folder / file).read_bytes()
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}" if embed else file
        # A PNG states its width in bytes 16 to 20.
        return {"source": source, "width": int.from_bytes(png[16:20])}

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("report.html.jinja")
    return template.render(scale=scale, sections=sections, picture=picture)


def summary_text(sections: list[Section]) -> str:
    tables = {section.name: section.table("auc") for section in sections}
    width = max(len(text) for name, rows in tables.items() for text, *_ in [[name], *rows])
    lines = []
    for name, rows in tables.items():
        if rows:
            lines.append(f"{name:<{width + 2}}  test AUC")
            lines += [f"  {model:<{width}}  {auc}" for model, auc, *_ in rows]
    return "\n".join(lines) + "\n"
