"""The validation of all processes, as a table to read and a table to process."""

from typing import Any

from decayflow.files import as_csv


def summary_text(results: dict[str, dict[str, Any]]) -> str:
    lines = [
        f"{'':<22}{'σ / stock σ':<16}{'least p':<9}{'AUC':<16}{'filters lose':<22}verdict",
    ]
    for process, result in results.items():
        loss = result["loss"]
        lost = f"{loss['lost']}/{loss['of']} (< {100 * loss['upper_bound']:.2f} %)"
        verdict = "agrees" if result["tuned"]["agree"] else "DIFFERS"
        verdict += "" if loss["small"] else "; LOSS NOT SHOWN TO BE SMALL"
        lines.append(f"{process:<22}{_figures(result['tuned'])}{lost:<22}{verdict}")
        verdict = "MISSED" if result["planted"]["agree"] else "detected"
        lines.append(f"{'  with a planted bias':<22}{_figures(result['planted'])}{'':<22}{verdict}")
    return "\n".join(lines) + "\n"


def _figures(found: dict[str, Any]) -> str:
    ratio = f"{found['ratio']:.3f} ± {found['ratio_error']:.3f}"
    auc = f"{found['auc']:.3f} ± {found['auc_error']:.4f}"
    return f"{ratio:<16}{found['p_value']:<9.2g}{auc:<16}"


def summary_csv(results: dict[str, dict[str, Any]]) -> str:
    rows = [
        {
            "process": process,
            **{key: value for key, value in result["tuned"].items() if key != "p_values"},
            **{f"loss_{key}": value for key, value in result["loss"].items()},
            **{f"planted_{key}": result["planted"][key] for key in ("auc", "auc_error", "agree")},
        }
        for process, result in results.items()
    ]
    return as_csv(list(rows[0]) if rows else [], [list(row.values()) for row in rows])
