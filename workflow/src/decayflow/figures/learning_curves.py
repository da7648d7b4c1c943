"""How each chosen model's training went."""

import pandas as pd
from matplotlib.ticker import MaxNLocator

from decayflow.analysis.results import StudyResults
from decayflow.figures.style import COLOURS, Drawn, legend_above, safe, wrapped_panels


def draw(study: StudyResults) -> dict[str, Drawn]:
    models = study.best_models()
    figure, axes = wrapped_panels(len(models), 4, size=(3.0 + 2 / len(models), 2.5))
    for panel, model in zip(axes, models, strict=True):
        curves = pd.read_csv(model.folders[0] / "curves.csv")
        panel.plot(curves.epoch, curves.train_loss, color=COLOURS[0], label="Training")
        panel.plot(curves.epoch, curves.validation_loss, "--", color=COLOURS[1], label="Validation")
        panel.axvline(model.runs.best_epoch.iloc[0], color="0.4", ls=":", label="Kept")
        panel.set(xlabel="Tree" if model.model == "bdt" else "Epoch", ylabel="Loss")
        panel.set_title(safe(model.full_label), size=11)
        panel.minorticks_off()
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        panel.yaxis.set_major_locator(MaxNLocator(4))
    legend_above(figure, 3)
    caption = (
        "The first seed of each model. The state with the highest validation AUC is kept. "
        "The loss includes the edge task where α > 0, and a transformer's assignment."
    )
    return {"learning_curves": Drawn(figure, "Learning curves", caption)}
