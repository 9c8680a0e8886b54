import numpy as np
import pytest
import torch

from models.ml import training


@pytest.fixture
def battery():
    """What every network must do. `examples` hold a simple signal that `loss` rewards it for learning.

    A random quarter of the examples is held out, so a network that only memorises does not pass.
    """

    def check(build, forward, loss, examples, epochs=15, learning_rate=3e-3):
        validation, train = map(
            examples.take, np.split(np.random.default_rng(0).permutation(len(examples)), [len(examples) // 4])
        )

        def fit(epochs):
            settings = training.TrainingSettings(epochs, 16, learning_rate, patience=epochs)
            return training.fit(build, loss, train, validation, settings)

        fitted = fit(epochs)
        losses = fitted.history["validation_loss"]
        assert losses.min() < 0.7 * losses[0], "it does not learn"
        assert fit(2).history.equals(fitted.history[:2]), "it does not repeat under a seed"

        output = training.predict(fitted.network, forward, examples)
        torch.manual_seed(1)
        reloaded = training.load_weights(build(), training.export_weights(fitted.network))
        assert np.array_equal(training.predict(reloaded, forward, examples), output), "it does not reload"
        alone = training.predict(reloaded, forward, examples.take(np.arange(1)))
        assert alone == pytest.approx(output[:1], abs=1e-3), "it depends on the rest of its batch"

    return check
