import matplotlib.pyplot as plt
import pandas as pd

from autograder import alternative, mistake


@alternative("summarise")
def unsorted(homes):
    prices = homes.groupby("town", sort=False)["price"]
    return pd.DataFrame({"homes": prices.size(), "median_price": prices.median()})


@alternative("summarise")
def pivoted(homes):
    medians = homes.pivot_table("price", "town", aggfunc="median")
    return medians.set_axis(["median_price"], axis=1).assign(homes=homes["town"].value_counts())


@mistake("summarise")
def mean_price(homes):
    """That is the mean price. A few dear homes pull it up, so the question asks for the median."""
    return homes.groupby("town")["price"].agg(median_price="mean", homes="size")


@mistake("summarise")
def counts_prices(homes):
    """`count` passes over missing values. `size` counts every row."""
    return homes.groupby("town")["price"].agg(median_price="median", homes="count")


@alternative("plot_prices")
def with_pyplot(prices):
    ordered = prices.sort_values()
    plt.barh(ordered.index, ordered, height=0.3, color="grey")
    plt.xlabel("Pounds")


@alternative("plot_prices")
def upside_down(prices):
    _, axes = plt.subplots()
    axes.barh(range(len(prices)), prices.sort_values(ascending=False))
    axes.set_yticks(range(len(prices)), prices.sort_values(ascending=False).index)
    axes.invert_yaxis()
    axes.set_xlabel("price")


@mistake("plot_prices")
def dearest_at_the_bottom(prices):
    """Horizontal bars are drawn from the bottom up, so sort from the cheapest."""
    prices.sort_values(ascending=False).plot.barh(xlabel="Price")


@mistake("plot_prices")
def upright(prices):
    """Those bars stand upright. `barh` lays them down."""
    prices.sort_values().plot.bar(xlabel="Town")
