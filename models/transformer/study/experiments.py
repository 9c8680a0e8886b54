"""The costly fits of the study. Each keeps its calls, so that tables and figures train nothing."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE

from models.evaluation import robustness
from models.ml.splits import Split
from models.profile import Profile
from models.transformer import faults
from models.transformer.budgets import BUDGETS, Budget
from models.transformer.gases import KEY_GASES
from models.transformer.ml import pi_serving, sample_weights, train
from models.transformer.ml.dataset import Windows
from models.transformer.ml.losses import Physics
from models.transformer.ml.pi_transformer import CnnLstm, Diagnoser
from models.transformer.ml.protocols import GROUPED, PROPOSED, RANDOM
from models.transformer.ml.train import Recipe, Record
from models.transformer.rules import duval
from models.transformer.study import baselines
from models.transformer.study.baselines import Method

NETWORKS = {PROPOSED: Recipe(), "CNN-LSTM": Recipe(CnnLstm, physics=None)}
ABLATIONS = {
    "no thermal bias": Recipe(thermal_bias=0),
    "no gas bias": Recipe(gas_bias=0),
    "no thermal loss": Recipe(physics=Physics(thermal=0)),
    "no temporal loss": Recipe(physics=Physics(temporal=0)),
    "no ratio loss": Recipe(physics=Physics(ratio=0)),
    "no pre-training": Recipe(is_pretrained=False),
    "no sample weights": Recipe(is_weighted=False),
    "no sensor offsets": Recipe(offsets=0),
    "as-of join for DTW": Recipe(is_warped=False),
}
LOST_PCT = range(0, 51, 10)


def record_of(store: pd.DataFrame, checkpoint: Callable[[], Mapping[str, np.ndarray]]) -> Record:
    """Every labelled step with five gases, whichever other sources it has."""
    is_usable = store[KEY_GASES].notna().all(axis=1).to_numpy()
    return Record(store, is_usable, pi_serving.backbone_for(store[store["label"].notna()], checkpoint))


def comparison(record: Record, profile: Profile, seed: int) -> dict[str, pd.DataFrame]:
    """Every method under both splits: its `calls`, the networks' `epochs`, and accuracy under `lost_samples`."""
    budget, calls, epochs, lost = BUDGETS[profile], [], [], []
    labelled = record.examples.take(np.arange(len(record.rows)))
    for deal in range(budget.deals):
        for protocol in (GROUPED, RANDOM):
            split, methods = record.split(protocol, seed + deal), {}
            marks = {"protocol": protocol, "deal": deal}
            for name, recipe in NETWORKS.items():
                fitted = train.fit(record, split, recipe, budget, seed + deal)
                epochs.append(fitted.history.assign(method=name, **marks))
                calls.append(_network_calls(record, split, fitted.network, recipe).assign(method=name, **marks))
                methods[name] = _as_method(fitted.network)
            for name, method in baselines.fitted(record, split, budget.trees, seed + deal).items():
                calls.append(_calls(record, split, method(labelled)).assign(method=name, **marks))
                methods[name] = method
            if protocol == GROUPED:
                lost.append(_under_loss(record, split, methods, budget, seed + deal))
    return {"calls": pd.concat(calls), "epochs": pd.concat(epochs), "lost_samples": pd.concat(lost)}


def ablations(record: Record, profile: Profile, seed: int) -> pd.DataFrame:
    """The test calls of the PI-Transformer with one part taken away, on the comparison's splits and seeds."""
    budget, calls = BUDGETS[profile], []
    for deal in range(budget.deals):
        split = record.split(GROUPED, seed + deal)
        for name, recipe in ABLATIONS.items():
            network = train.fit(record, split, recipe, budget, seed + deal).network
            tested = Split(split.train[:0], split.validation[:0], split.test)
            calls.append(
                _network_calls(record, tested, network, recipe).assign(method=name, protocol=GROUPED, deal=deal)
            )
    return pd.concat(calls)


def embedding(record: Record, profile: Profile, seed: int) -> pd.DataFrame:
    """Each training row's cluster and weight; a sample of them also gets its place under t-SNE."""
    split = record.split(GROUPED, seed)
    scaled, states = record.newest_scaled(split), record.states[split.train]
    table = sample_weights.weighted(scaled, states).assign(state=faults.named(states), x=np.nan, y=np.nan)
    drawn = np.random.default_rng(seed).permutation(len(scaled))[: BUDGETS[profile].embedded]
    tsne = TSNE(perplexity=min(30, (len(drawn) - 1) / 3), max_iter=400, init="random", random_state=seed)
    table.loc[drawn, ["x", "y"]] = tsne.fit_transform(scaled[drawn])
    return table


def _as_method(network: Diagnoser) -> Method:
    return lambda examples: train.answers(network, examples).scores.argmax(axis=1)


def _calls(record: Record, split: Split, called: np.ndarray) -> pd.DataFrame:
    """A row for each window of the split; `called` is in the order of the record."""
    rows = np.sort(np.concatenate(split))
    part = np.select([np.isin(rows, part) for part in split], list(Split._fields), "")
    return record.rows.loc[rows, ["equipment_id", "time", "label", "known_severity"]].assign(
        sample=rows,
        group=record.groups[rows],
        part=part,
        called=faults.named(called, duval.ZONES),
        is_right=faults.is_right(called, record.labels[rows]),
    )


def _network_calls(record: Record, split: Split, network: Diagnoser, recipe: Recipe) -> pd.DataFrame:
    rows = np.sort(np.concatenate(split))
    examples = record.examples.take(rows) if recipe.is_warped else record.windows.take(rows).examples(is_warped=False)
    answers, known = train.answers(network, examples), record.location[rows]
    table = _calls(record, split, answers.scores.argmax(axis=1))
    return table.assign(
        severity_error=(answers.severity - table["known_severity"]).abs(),
        is_located=np.where(known >= 0, answers.location == known, np.nan),
    )


def _under_loss(record: Record, split: Split, methods: Mapping[str, Method], budget: Budget, seed: int) -> pd.DataFrame:
    def accuracies(windows: Windows) -> dict[str, float]:
        examples, labels = windows.examples(), record.labels[split.test]
        return {name: 100 * faults.is_right(method(examples), labels).mean() for name, method in methods.items()}

    def lose(share: float, windows: Windows, random: np.random.Generator) -> Windows:
        return windows.with_loss(share, random)

    disturbances = {str(lost): partial(lose, lost / 100) for lost in LOST_PCT}
    swept = robustness.sweep(record.windows.take(split.test), disturbances, accuracies, budget.losses, seed)
    swept["lost_pct"] = swept["scenario"].astype(int)
    return swept.melt("lost_pct", list(methods), var_name="method", value_name="accuracy_pct")
