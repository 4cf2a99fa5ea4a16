import pandas as pd

from autograder import alternative, mistake


def digits(prices):
    return prices.str.replace("£", "").str.replace(",", "")


@alternative("listings", question="prices")
def by_extracting(listings):
    return listings.assign(price=digits(listings["price"]).str.extract(r"(\d+)")[0].astype("Int64"))


@alternative("listings", question="prices")
def one_at_a_time(listings):
    prices = [None if text == "POA" else int(text) for text in digits(listings["price"])]
    return listings.assign(price=prices)


@mistake("listings", question="prices", keeps=0.5)
def zero_for_no_price(listings):
    """A home with no price is not free. Leave NaN there, so that averages pass over it."""
    return listings.assign(price=digits(listings["price"]).replace("POA", "0").astype(float))


@mistake("listings", question="prices", also_costs=["towns", "latest"])
def drops_no_price(listings):
    """Keep the rows that say POA. `pd.to_numeric(..., errors="coerce")` makes them NaN."""
    priced = listings[listings["price"] != "POA"]
    return priced.assign(price=digits(priced["price"]).astype(float))


@alternative("listings", question="towns")
def word_by_word(listings):
    towns = [" ".join(map(str.capitalize, town.split())) for town in listings["town"]]
    return listings.assign(town=towns)


@alternative("listings", question="towns")
def as_categories(listings):
    return listings.assign(town=listings["town"].str.title().str.strip().astype("category"))


@mistake("listings", question="towns")
def keeps_spaces(listings):
    """Some names still have a space before or after them. Use `.str.strip()`."""
    return listings.assign(town=listings["town"].str.title())


@mistake("listings", question="towns", keeps=0.5)
def one_capital(listings):
    """`capitalize` changes only the first word. Use `.str.title()`."""
    return listings.assign(town=listings["town"].str.strip().str.capitalize())


def dated(listings):
    return listings.assign(listed=pd.to_datetime(listings["listed"], dayfirst=True))


@alternative("listings", question="latest")
def by_group(listings):
    listings = dated(listings)
    return listings.loc[listings.groupby("home")["listed"].idxmax()].reset_index(drop=True)


@alternative("listings", question="latest")
def newest_first(listings):
    return dated(listings).sort_values("listed", ascending=False).drop_duplicates("home")


@mistake("listings", question="latest")
def last_in_the_file(listings):
    """The file is not in order of date, so sort it before you drop the repeats."""
    return dated(listings).drop_duplicates("home", keep="last")


@mistake("listings", question="latest")
def earliest(listings):
    """`drop_duplicates` keeps the first of each, which after sorting is the earliest."""
    return dated(listings).sort_values("listed").drop_duplicates("home")
