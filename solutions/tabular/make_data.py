"""Writes this assignment's three tables. The towns, homes and prices are all made up."""

from pathlib import Path

import numpy as np
import pandas as pd

PRICE_PER_M2 = {
    "Ashby": 2100,
    "Brook End": 3400,
    "Carrow": 1500,
    "Dunmere": 4600,
    "Elm Cross": 2700,
}


def homes(rng, count):
    town = rng.choice(list(PRICE_PER_M2), count)
    area, age = rng.uniform(35, 220, count).round(), rng.integers(0, 90, count)
    value = area * np.vectorize(PRICE_PER_M2.get)(town) * np.exp(-0.006 * age)
    price = (value * rng.lognormal(0, 0.04, count)).round(-2)
    age = np.where(rng.random(count) < 0.05, np.nan, age)
    return pd.DataFrame({"town": town, "area": area, "age": age, "price": price})


def listings(rng, count):
    table = homes(rng, count).drop(columns="age")
    spellings = [str, str.upper, str.lower, " {}".format, "{} ".format]
    days = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.permutation(360)[:count], "D")
    return table.assign(
        home=rng.integers(100, 100 + count, count),
        town=[rng.choice(spellings)(town) for town in table.town],
        price=["POA" if rng.random() < 0.1 else f"£{price:,.0f}" for price in table.price],
        listed=days.strftime("%d/%m/%Y"),
    )[["home", "listed", "town", "area", "price"]]


if __name__ == "__main__":
    rng, here = np.random.default_rng(2027), Path(__file__).parent
    listings(rng, 80).to_csv(here / "listings.csv", index=False)
    homes(rng, 300).to_csv(here / "sold.csv", index=False)
    homes(rng, 200).to_csv(here / "held_out.csv", index=False)
