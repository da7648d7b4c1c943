"""The names, inputs and settings that rules/label.smk declares its rules with."""

def dataset_settings(wildcards):
    study = CONFIG.studies[wildcards.study]
    processes = {
        name: {
            "label": CONFIG.processes[name].label or name,
            "signal": name == study.signal,
            "trees": CONFIG.processes[name].tree,
        }
        for name in study.processes
    }
    return settings(
        recipe=study.recipe.model_dump(),
        split=study.split.model_dump(),
        metadata={"study": wildcards.study, "view": wildcards.view, "processes": processes},
        run={"scale": CONFIG.scale, "seed": CONFIG.seed},
        code=code_digest("jobs.build_dataset"),
    )
