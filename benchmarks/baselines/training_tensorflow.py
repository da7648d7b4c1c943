"""Prints the seconds of a forward and backward pass of the `lbn` package under tf.function.

benchmarks/training.py runs it, with the Python of an environment that has tensorflow and lbn:
    python training_tensorflow.py EVENTS.npy THREADS SECONDS
"""

import statistics
import sys
import timeit

import numpy as np
import tensorflow as tf
from lbn import LBN


def main(events: str, threads: str, seconds: str) -> None:
    tf.config.threading.set_intra_op_parallelism_threads(int(threads))
    tf.config.threading.set_inter_op_parallelism_threads(int(threads))
    p4 = tf.constant(np.load(events))
    layer = LBN(13, boost_mode=LBN.PAIRS)
    layer.build(p4.shape, features=["E", "pt", "eta", "phi", "m", "pair_cos"])
    upstream = tf.random.normal((len(p4), 143))

    @tf.function
    def gradients(p4):
        with tf.GradientTape() as tape:
            features = layer(p4)
        return tape.gradient(features, [layer.particle_weights, layer.restframe_weights], upstream)

    def step() -> None:
        for gradient in gradients(p4):
            gradient.numpy()

    timeit.timeit(step, number=5)
    repeats = int(float(seconds) / timeit.timeit(step, number=1)) + 3
    print(statistics.median(timeit.repeat(step, number=1, repeat=repeats)))


if __name__ == "__main__":
    main(*sys.argv[1:])
