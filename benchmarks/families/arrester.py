"""How long the arrester's quick study takes, and its search against the same search written plainly.

python -m benchmarks.families.arrester                      the quick study, and a short search both ways
python -m benchmarks.families.arrester --paper              10 sparrows and 15 rounds both ways
python -m benchmarks.families.arrester --paper --every 16   the same; the plain time is projected from each 16th trial

Both searches have the same sampler, windows, layers and examples an epoch. The plain one trains every recipe to its
last epoch and validates once, as the paper does.
"""

import argparse
import math
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.timing import command, timed
from models.arrester.budgets import BUDGETS, Budget
from models.arrester.ml import dataset, search
from models.arrester.ml.classifier import Hyperparameters, TrainingSet
from models.arrester.simulation import simulator
from models.arrester.study.tables import scores
from models.ml.search import driver
from models.profile import Profile
from resources.campaigns import demo
from resources.home import Home

SEED = 1
SHORT = Budget(sparrows=3, rounds=3, epoch_share=0.4, seeds=1, noise_repeats=1)


class PlainNetwork(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.waves = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(1, 32, 3, padding=1), nn.ReLU(), nn.Conv1d(32, 64, 3, padding=1), nn.ReLU(), nn.MaxPool1d(8)
            )
            for _ in range(3)
        )
        self.field = nn.Sequential(
            *(nn.Conv2d(1, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(3, ceil_mode=True)),
            *(nn.Conv2d(32, 64, 3, padding=1), nn.ReLU(), nn.MaxPool2d(3, ceil_mode=True)),
            *(nn.Conv2d(64, 128, 3, padding=1), nn.ReLU(), nn.Flatten(2)),
        )
        self.lstm, self.output = nn.LSTM(320, hidden, batch_first=True), nn.Linear(hidden, 6)

    def forward(self, *sources):
        features = [branch(x[:, None]) for branch, x in zip([*self.waves, self.field], sources, strict=True)]
        return self.output(self.lstm(torch.cat(features, dim=1).mT)[0][:, -1])


def fit_plainly(lesson, recipe):
    """The validation error of one recipe."""
    train, validation = (TensorDataset(*map(torch.tensor, p.rows.values())) for p in (lesson.train, lesson.validation))
    torch.manual_seed(SEED)
    network = PlainNetwork(recipe.hidden)
    optimiser = torch.optim.Adam(network.parameters(), recipe.learning_rate, weight_decay=recipe.l2)
    drawn = torch.utils.data.RandomSampler(train, num_samples=lesson.epoch_size)
    for _ in range(math.ceil(recipe.epochs * lesson.epoch_share)):
        for *sources, label in DataLoader(train, recipe.batch_size, sampler=drawn):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(*sources), label).backward()
            optimiser.step()
    *sources, label = validation.tensors
    with torch.no_grad():
        return (network(*sources).argmax(1) != label).float().mean().item()


def searching(windows, budget, every):
    rows, kind = dataset.select_labelled(windows)
    parts = dataset.split_by_arrester(rows, SEED)
    lesson = TrainingSet(parts, kind.sources, budget.epoch_share)
    print(f"{budget.sparrows} sparrows, {budget.rounds} rounds, {budget.epoch_share:.0%} of the epochs:")

    found, ours = timed(
        lambda: search.run(lesson, search.first_trial(lesson, Hyperparameters(), SEED), "sparrow", budget, SEED)
    )
    losses = found.trials["loss"]
    print(f"  ours   {ours}, validation error {losses.min():.3f}; {losses.isna().sum()} trials stopped early")
    tested = ", ".join(f"{name} {value:.1f}" for name, value in scores(found.classifier.predict(parts.test)).items())
    print(f"         {found.classifier.hyperparameters}: {tested}")

    if every == 1:
        sampler = search.sampler("sparrow", budget, SEED)
        minimise = partial(
            driver.minimise, lambda trial: fit_plainly(lesson, Hyperparameters(**trial.params)), search.SPACE
        )
        plainly, cost = timed(lambda: minimise(sampler, budget.trials))
        plain = cost.seconds
        print(f"  plain  {cost}, validation error {plainly.history['loss'].min():.3f}")
    else:
        trials = found.trials[1::every].to_dict("records")
        _, cost = timed(lambda: [fit_plainly(lesson, Hyperparameters.from_mapping(trial)) for trial in trials])
        plain = cost.seconds * budget.trials / len(trials)
        print(f"  plain  {plain:.0f} s, projected from {len(trials)} of our {budget.trials} recipes")
    print(f"  Ours is {plain / ours.seconds:.1f} times as fast. Targets for the paper's search: 600 s, and 2 times.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--every", type=int, default=1)
    given = parser.parse_args()
    print(f"On {torch.get_num_threads()} threads.")
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        demo.write(home, {"arrester": simulator.fleet(pd.Timestamp.now("UTC"), 0, Profile.QUICK)})
        run = partial(command, folder, "run", "--family", "arrester", "--no-train")
        run()
        if not given.paper:
            print(f"The quick study, as a command: {run('--studies')}. Target: 60 s.")
            assert home.lake.rows("arrester/table_15_repeats")
        searching(home.lake.read("arrester/windows"), BUDGETS[Profile.FULL] if given.paper else SHORT, given.every)


if __name__ == "__main__":
    main()
