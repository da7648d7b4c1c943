"""What a training costs on one core. docs/experiments.md says how the rates were measured."""

from typing import Any

TREES_START_SECONDS = 1.0
NETWORK_START_SECONDS = 2.5
SECONDS_PER_TREE_EVENT_LEVEL = 1e-7
SECONDS_PER_STEP_LAYER = 2e-4
SECONDS_PER_WEIGHT_USE = 1e-10
SECONDS_PER_ACTIVATION = 1e-8
# With ten objects; the time hardly depends on the batch.
SECONDS_PER_ATTENDING_CHANNEL = {"transformer": 3e-6, "lgatr": 5e-6}
# The studies of the papers; the estimate does not follow a user's own number of objects.
NODES = 6


def core_seconds(model: str, settings: Any, edge_task: bool, events: float) -> float:
    if model == "bdt":
        levels = settings.trees * settings.depth
        return TREES_START_SECONDS + levels * events * SECONDS_PER_TREE_EVENT_LEVEL
    # A user's own network is taken for a small dense one.
    width, layers = getattr(settings, "width", 128), getattr(settings, "layers", 4)
    if rate := SECONDS_PER_ATTENDING_CHANNEL.get(model):
        return NETWORK_START_SECONDS + settings.epochs * events * layers * width * rate
    weight_uses, activations = (layers - 1) * width**2 + 64 * width, layers * width
    # The multiples below give the LBN layer and attention their measured cost, in dense layers.
    if model == "lbn":
        features = settings.combinations * (settings.combinations + 9) // 2
        weight_uses += features * width
        activations += 6 * features
        layers += 10
    if model == "gnn":
        blocks = settings.shared_blocks + settings.graph_blocks + edge_task
        weight_uses = blocks * NODES * width**2
        activations = 3.5 * blocks * NODES * width
        layers = 6 * blocks
    per_event = (
        weight_uses * SECONDS_PER_WEIGHT_USE
        + activations * SECONDS_PER_ACTIVATION
        + layers * SECONDS_PER_STEP_LAYER / settings.batch_size
    )
    return NETWORK_START_SECONDS + settings.epochs * events * per_event
