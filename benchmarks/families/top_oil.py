"""Top oil's speed: SOFTS against neuralforecast's, ETT, 200 transformers' forecasts, `loading`, and one more day.

GRIDHEALTH_TEST_DATA=FOLDER python -m benchmarks.families.top_oil [softs] [fleet] [ett] [history] [large]

`softs` needs the extra `peers`.
"""

import logging
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.families import top_oil_softs as protocol
from benchmarks.timing import command, timed
from models.ml import training
from models.profile import Profile
from models.top_oil import simulator
from models.top_oil.ml.softs import Softs
from resources.campaigns.ett import manifest

STEPS, BATCH, HORIZON = 264, 32, 96
UNITS, DAYS = 200, 60
END = pd.Timestamp("2026-06-01", tz="UTC")


def softs():
    """One epoch at the authors' sizes. Both get the seven channels, no calendar and no validation to speak of."""
    from neuralforecast import NeuralForecast
    from neuralforecast.losses.pytorch import MSE
    from neuralforecast.models import SOFTS

    logging.disable(logging.INFO)
    for name in protocol.PUBLISHED:
        values, size = protocol.read(name)[0][: protocol.TRAIN_END], protocol.sizes(name, HORIZON)
        long = pd.DataFrame(values).rename_axis("ds").reset_index().melt("ds", var_name="unique_id", value_name="y")

        def ours(steps, values=values, size=size):
            train = protocol.examples(values, values[:, :0], 0, len(values), HORIZON)
            settings = training.TrainingSettings(1, BATCH, 3e-4, epoch_size=steps * BATCH)
            build = partial(Softs, protocol.LOOKBACK, HORIZON, **size)
            training.fit(build, protocol.loss, train, train.take(np.arange(1)), settings)

        def theirs(steps, long=long, size=size):
            model = SOFTS(
                HORIZON,
                protocol.LOOKBACK,
                n_series=7,
                hidden_size=size["d_model"],
                d_core=size["d_core"],
                e_layers=size["layers"],
                d_ff=size["d_ff"],
                dropout=0.0,
                loss=MSE(),
                max_steps=steps,
                windows_batch_size=BATCH,
                logger=False,
                enable_progress_bar=False,
                enable_model_summary=False,
            )
            NeuralForecast([model], freq=1).fit(long)

        ours(2), theirs(2)
        (_, mine), (_, peer) = timed(partial(ours, STEPS)), timed(partial(theirs, STEPS))
        print(f"SOFTS, {STEPS} steps at the size for {name}: ours {mine}, neuralforecast {peer}")
        print(f"  {peer.seconds / mine.seconds:.1f} times as fast (target: 2)")


def fleet():
    """Each transformer has a model of its own. The smoke profile only shortens the training that comes first."""
    hours, random = pd.date_range("2026-01-01", periods=24 * DAYS, freq="h", tz="UTC"), np.random.default_rng(0)
    units = [simulator.transformer(hours, random).assign(equipment_id=f"T{number:03}") for number in range(UNITS)]
    with tempfile.TemporaryDirectory() as folder:
        home, file = Path(folder, "home"), Path(folder, "oil.parquet")
        pd.concat(units).to_parquet(file)
        command(home, "add", file, "--family", "top_oil", "--name", "fleet")
        command(home, "run", "--family", "top_oil", "--profile", Profile.SMOKE)
        cost = command(home, "run", "--select", "top_oil/forecasts", "--as-of", hours[-1].isoformat())
        print(f"Forecasts of {UNITS} transformers from stored models: {cost} (target: 10 s)")
        cost = command(home, "loading", "T007", "--load", 1.4, "--hours", 4, "--ambient", 30)
        print(f"`loading`: {cost} (target: 2 s)")


def quarter_hourly(units, days):
    """The simulator's hours, with straight lines between them."""
    hours, random = pd.date_range(end=END, periods=24 * days + 1, freq="h"), np.random.default_rng(0)
    each = (
        simulator.transformer(hours, random).set_index("time").resample("15min").interpolate() for _ in range(units)
    )
    return pd.concat(
        unit[:-1].round(3).assign(equipment_id=f"T{number:03}") for number, unit in enumerate(each)
    ).reset_index()


def one_more_day(units, days):
    """The costs of a first load, of the next day with the model serving, and of one more with retraining."""
    readings = quarter_hourly(units, days + 2)
    night = ((readings["time"] - END).dt.days + 3).clip(lower=0)
    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home, "campaigns", "oil")).mkdir(parents=True)
        (folder / "campaign.yaml").write_text("family: top_oil")
        for number, options in enumerate([(), ("--no-train",), ()]):
            readings[night == number].to_parquet(folder / f"{number}.parquet", index=False)
            yield command(home, "run", "--as-of", (END + pd.Timedelta(days=number - 2)).isoformat(), *options)


def history():
    (_, short, short_trained), (_, long, long_trained) = (one_more_day(20, days) for days in (120, 12 * 120))
    print(f"One more day of 20 transformers, after 120 days: {short}; after twelve times as many: {long}")
    ratios = long.seconds / short.seconds, long.gigabytes / short.gigabytes
    print("  {:.2f} times the time, {:.2f} times the memory (target: 1.3)".format(*ratios))
    print(f"  With retraining: {short_trained}; {long_trained}")


def large():
    for what, cost in zip(("90 days", "one more day", "one more, with retraining"), one_more_day(500, 90), strict=True):
        print(f"500 transformers each quarter hour, {what}: {cost}")


def ett():
    with tempfile.TemporaryDirectory() as home:
        for name in protocol.PUBLISHED:
            folder = Path(home, "campaigns", name)
            folder.mkdir(parents=True)
            shutil.copy(Path(os.environ["GRIDHEALTH_TEST_DATA"], "ett", f"{name}.csv"), folder)
            (folder / "campaign.yaml").write_text(yaml.safe_dump(manifest(name)))
        print(f"From ETT to the report: {command(home, 'run', '--family', 'top_oil')} (target: 90 s, 2 GB)")
        print(f"The quick study: {command(home, 'run', '--family', 'top_oil', '--studies')} (target: 90 s)")


if __name__ == "__main__":
    for part in (ett, fleet, history, large, softs):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
