"""The costly fits of the study. Each stores its predictions, so that tables and figures train nothing."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE

from models.evaluation import robustness
from models.ml.splits import Split
from models.parallel import parallel_map
from models.profile import Profile
from models.transformer import faults
from models.transformer.budgets import BUDGETS, Budget
from models.transformer.gases import KEY_GASES
from models.transformer.ml import pi_serving, sample_weights, train
from models.transformer.ml.dataset import Windows
from models.transformer.ml.losses import PhysicsLoss
from models.transformer.ml.pi_transformer import CnnLstm, Diagnoser
from models.transformer.ml.protocols import GROUPED, PROPOSED, RANDOM
from models.transformer.ml.train import Hyperparameters, TrainingSet
from models.transformer.rules import duval
from models.transformer.study import baselines
from models.transformer.study.baselines import Method

NETWORKS = {PROPOSED: Hyperparameters(), "CNN-LSTM": Hyperparameters(CnnLstm, physics=None)}
ABLATIONS = {
    "no thermal bias": Hyperparameters(thermal_bias=0),
    "no gas bias": Hyperparameters(gas_bias=0),
    "no thermal loss": Hyperparameters(physics=PhysicsLoss(thermal=0)),
    "no temporal loss": Hyperparameters(physics=PhysicsLoss(temporal=0)),
    "no ratio loss": Hyperparameters(physics=PhysicsLoss(ratio=0)),
    "no pre-training": Hyperparameters(is_pretrained=False),
    "no sample weights": Hyperparameters(is_weighted=False),
    "no sensor offsets": Hyperparameters(offsets=0),
    "as-of join for DTW": Hyperparameters(is_warped=False),
}
LOST_PCT = range(0, 51, 10)


def build_training_set(store: pd.DataFrame, checkpoint: Callable[[], Mapping[str, np.ndarray]]) -> TrainingSet:
    """Every labelled step with five gases, whichever other sources it has."""
    is_usable = store[KEY_GASES].notna().all(axis=1).to_numpy()
    return TrainingSet(store, is_usable, pi_serving.backbone_for(store[store["label"].notna()], checkpoint))


def comparison(training_set: TrainingSet, profile: Profile, seed: int) -> dict[str, pd.DataFrame]:
    """Every method under both splits: its predictions, the networks' epochs, and accuracy as samples are lost."""
    budget = BUDGETS[profile]

    def compare(deal: tuple[int, str]) -> dict[str, list[pd.DataFrame]]:
        (repeat, protocol), predictions, epochs, methods = deal, [], [], {}
        split, marks = training_set.split(protocol, seed + repeat), {"protocol": protocol, "deal": repeat}
        for name, hyperparameters in NETWORKS.items():
            fitted = train.fit(training_set, split, hyperparameters, budget, seed + repeat)
            epochs.append(fitted.history.assign(method=name, **marks))
            rows = _network_prediction_rows(training_set, split, fitted.network, hyperparameters)
            predictions.append(rows.assign(method=name, **marks))
            methods[name] = _as_method(fitted.network)
        labelled = training_set.examples.take(np.arange(len(training_set.rows)))
        for name, method in baselines.fit_all(training_set, split, budget.trees, seed + repeat).items():
            predictions.append(_prediction_rows(training_set, split, method(labelled)).assign(method=name, **marks))
            methods[name] = method
        lost = [_under_loss(training_set, split, methods, budget, seed + repeat)] if protocol == GROUPED else []
        return {"calls": predictions, "epochs": epochs, "lost_samples": lost}

    found = parallel_map(compare, product(range(budget.repeats), (GROUPED, RANDOM)), "splits")
    return {name: pd.concat([table for tables in found for table in tables[name]]) for name in found[0]}


def ablations(training_set: TrainingSet, profile: Profile, seed: int) -> pd.DataFrame:
    """The test predictions of the PI-Transformer with one part taken away, on the comparison's splits and seeds."""
    budget = BUDGETS[profile]

    def predict(deal: tuple[int, str]) -> pd.DataFrame:
        repeat, name = deal
        split = training_set.split(GROUPED, seed + repeat)
        network = train.fit(training_set, split, ABLATIONS[name], budget, seed + repeat).network
        tested = Split(split.train[:0], split.validation[:0], split.test)
        rows = _network_prediction_rows(training_set, tested, network, ABLATIONS[name])
        return rows.assign(method=name, protocol=GROUPED, deal=repeat)

    return pd.concat(parallel_map(predict, product(range(budget.repeats), ABLATIONS), "ablating"))


def embedding(training_set: TrainingSet, profile: Profile, seed: int) -> pd.DataFrame:
    """Each training row's cluster and weight; a sample of them also gets its place under t-SNE."""
    split = training_set.split(GROUPED, seed)
    scaled, states = training_set.newest_scaled(split), training_set.states[split.train]
    table = sample_weights.weigh_by_cluster(scaled, states).assign(state=faults.to_names(states), x=np.nan, y=np.nan)
    drawn = np.random.default_rng(seed).permutation(len(scaled))[: BUDGETS[profile].embedded]
    tsne = TSNE(perplexity=min(30, (len(drawn) - 1) / 3), max_iter=400, init="random", random_state=seed)
    table.loc[drawn, ["x", "y"]] = tsne.fit_transform(scaled[drawn])
    return table


def _as_method(network: Diagnoser) -> Method:
    return lambda examples: train.predict(network, examples).scores.argmax(axis=1)


def _prediction_rows(training_set: TrainingSet, split: Split, predicted: np.ndarray) -> pd.DataFrame:
    """A row for each window of the split; `predicted` is in the order of the training set."""
    rows = np.sort(np.concatenate(split))
    part = np.select([np.isin(rows, part) for part in split], list(Split._fields), "")
    return training_set.rows.loc[rows, ["equipment_id", "time", "label", "known_severity"]].assign(
        sample=rows,
        group=training_set.groups[rows],
        part=part,
        called=faults.to_names(predicted, duval.ZONES),
        is_right=faults.is_right(predicted, training_set.labels[rows]),
    )


def _network_prediction_rows(
    training_set: TrainingSet, split: Split, network: Diagnoser, hyperparameters: Hyperparameters
) -> pd.DataFrame:
    rows = np.sort(np.concatenate(split))
    examples = (
        training_set.examples.take(rows)
        if hyperparameters.is_warped
        else training_set.windows.take(rows).examples(is_warped=False)
    )
    outputs, known = train.predict(network, examples), training_set.location[rows]
    table = _prediction_rows(training_set, split, outputs.scores.argmax(axis=1))
    return table.assign(
        severity_error=(outputs.severity - table["known_severity"]).abs(),
        is_located=np.where(known >= 0, outputs.location == known, np.nan),
    )


def _under_loss(
    training_set: TrainingSet, split: Split, methods: Mapping[str, Method], budget: Budget, seed: int
) -> pd.DataFrame:
    def accuracies(windows: Windows) -> dict[str, float]:
        examples, labels = windows.examples(), training_set.labels[split.test]
        return {name: 100 * faults.is_right(method(examples), labels).mean() for name, method in methods.items()}

    def lose(share: float, windows: Windows, random: np.random.Generator) -> Windows:
        return windows.drop_steps(share, random)

    disturbances = {str(lost): partial(lose, lost / 100) for lost in LOST_PCT}
    swept = robustness.sweep(training_set.windows.take(split.test), disturbances, accuracies, budget.losses, seed)
    swept["lost_pct"] = swept["scenario"].astype(int)
    return swept.melt("lost_pct", list(methods), var_name="method", value_name="accuracy_pct")
