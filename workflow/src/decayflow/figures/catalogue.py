"""Which figures a study gets. The Snakefile reads this, so it imports nothing heavy."""

from decayflow.config.schema import Config
from decayflow.training.plan import trainings

# Each family is a module here, whose `draw` returns these figures. The report keeps this order.
FAMILIES = {
    "inputs": ["input_distributions"],
    "label_matrices": ["label_matrices"],
    "roc": ["roc", "score_distribution"],
    "search": ["search"],
    "alpha": ["auc_against_alpha"],
    "training_size": ["auc_against_training_size"],
    "learning_curves": ["learning_curves"],
    "lbn_weights": ["lbn_weight_matrices", "lbn_weight_correlations"],
    "lbn_particles": ["lbn_masses", "lbn_distributions", "lbn_differences", "lbn_opening_angles"],
    "attention": ["attention_by_role"],
    "predicted_labels": ["predicted_label_matrices"],
    "masses": ["reconstructed_masses"],
}
# These wait for no training.
FROM_DATASETS_ALONE = ("inputs", "label_matrices")


def families_of(config: Config, name: str) -> list[str]:
    study = config.studies[name]
    experiments = study.models.values()
    stages = {training["stage"] for training in trainings(study)}
    has_trees = any(config.processes[process].tree for process in study.processes)
    with_edge_task = [experiment for experiment in experiments if any(experiment.alpha)]
    conditions = {
        "label_matrices": has_trees,
        "search": "search" in stages or study.reproduces == "lbn",
        "alpha": any(len(e.alpha) * len(e.edge_labels) > 1 for e in with_edge_task),
        "training_size": "size" in stages,
        "lbn_weights": study.trains("lbn"),
        "lbn_particles": study.trains("lbn"),
        "attention": study.trains("gnn") and has_trees,
        "predicted_labels": bool(with_edge_task),
        "masses": study.trains("transformer"),
    }
    return [family for family in FAMILIES if conditions.get(family, True)]
