"""What well-known packages are called on PyPI, in conda and in an `import`."""

import re

from packaging.utils import canonicalize_name

_SAME_EVERYWHERE = """
    altair arviz astropy babypandas bokeh cartopy catboost cvxopt cvxpy dask datascience dill duckdb
    eli5 fastai folium gensim geopandas gspread gymnasium h5py hypothesis imageio ipympl ipywidgets
    jax jaxlib jinja2 joblib keras librosa lightgbm lxml matplotlib mlxtend mpmath networkx nltk
    numba numpy openpyxl pandas patsy plotly plotnine polars psutil pulp pyarrow pymc pypdf pyproj
    pyspark pytest pytz rasterio regex requests scipy seaborn shap shapely six spacy sqlalchemy
    statsmodels sympy tabulate tensorflow torchaudio torchvision tqdm transformers uncertainties
    vegafusion wordcloud xarray xgboost xlrd
"""
_MODULES = {name: name for name in _SAME_EVERYWHERE.split()} | {
    "beautifulsoup4": "bs4",
    "biopython": "Bio",
    "cython": "Cython",
    "google-api-python-client": "googleapiclient",
    "graphviz": "graphviz",
    "imbalanced-learn": "imblearn",
    "netcdf4": "netCDF4",
    "opencv-contrib-python": "cv2",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "python-dateutil": "dateutil",
    "pyyaml": "yaml",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "tables": "tables",
    "torch": "torch",
    "vega-datasets": "vega_datasets",
}
_BY_MODULE = {module: name for name, module in _MODULES.items()}
_MISNAMED = {"sklearn": "scikit-learn", "skimage": "scikit-image", "pytorch": "torch"}
_MISNAMED |= {"pil": "pillow", "bs4": "beautifulsoup4", "yaml": "pyyaml"}
_IN_CONDA = {
    "altair-all": "altair",
    "matplotlib-base": "matplotlib",
    "seaborn-base": "seaborn",
    "opencv": "opencv-python-headless",
    "py-opencv": "opencv-python-headless",
    "py-xgboost": "xgboost",
    "pytables": "tables",
    "python-graphviz": "graphviz",
    "pytorch-cpu": "torch",
    "pytorch-gpu": "torch",
}
_NOT_PYTHONS_IN_CONDA = {"graphviz", "yaml"}
_TOOLING = re.compile(
    r"python|pip|setuptools|wheel|nose|okpy|otter-grader|nbgrader|ipykernel|ipython|notebook"
    r"|jupyter(lab|hub)?(-.*)?"
    r"|nb-?conda.*|nbconvert|nbformat|nb2pdf|cpuonly|cudatoolkit|pytorch-cuda|mkl|r-.*"
)
_HEAVY = re.compile(
    r"torch.*|tensorflow.*|tf-.*|keras|jax.*|flax|.*transformers|.*lightning|fastai|xgboost"
    r"|catboost|pyspark|spacy|opencv-.*|nvidia-.*|triton|timm|skorch|accelerate"
)
_BUILT_ON = {
    "torch": re.compile(r"torch.*|.*transformers|.*lightning|fastai|keras|timm|skorch"),
    "tensorflow": re.compile(r"tf_.*|tensorflow.*|transformers|keras"),
    "jaxlib": re.compile(r"jax|flax"),
    # pandas imports these only when it is asked to plot, or for some statistics.
    "matplotlib": re.compile(r"pandas|datascience|babypandas"),
    "scipy": re.compile(r"pandas|datascience|babypandas"),
}
_IN_EVERY_OLD_BUNDLE = {"datascience", "gspread", "matplotlib", "pypdf", "pypdf2", "scikit-learn"}
_IN_EVERY_OLD_BUNDLE |= {"google-api-python-client", "google-auth-oauthlib", "scipy", "seaborn"}
_IN_EVERY_OLD_BUNDLE |= {"six", "tornado"}


def on_pypi(name: str) -> str:
    """Correct a name that pip once took, and that is now an empty or a stranger's package."""
    name = canonicalize_name(name)
    return _MISNAMED.get(name, name)


def from_conda(name: str) -> str | None:
    """Return None for a name that is not known to mean the same on PyPI."""
    name = canonicalize_name(name)
    if name in _NOT_PYTHONS_IN_CONDA:
        return None
    name = _IN_CONDA.get(name) or on_pypi(name)
    return name if is_well_known(name) else None


def is_well_known(name: str) -> bool:
    return name in _MODULES


def is_tooling(name: str) -> bool:
    """Whether it serves only the tool that the list was written for."""
    return bool(_TOOLING.fullmatch(canonicalize_name(name)))


def providing(module: str) -> str | None:
    return _BY_MODULE.get(module)


def leading_name(line: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", line)[0])


def module_of(name: str) -> str:
    """For a package that is not well known, this is a guess."""
    return _MODULES.get(name, name.removesuffix("-cpu").replace("-", "_"))


def is_imported(name: str, modules: frozenset[str]) -> bool:
    needs_it = _BUILT_ON.get(name)
    is_named = module_of(name).lower() in {module.lower() for module in modules}
    return is_named or bool(needs_it and any(map(needs_it.fullmatch, modules)))


def waits_for_an_import(name: str) -> bool:
    """Any other may be used unseen, as pandas uses openpyxl."""
    return name in _IN_EVERY_OLD_BUNDLE or bool(_HEAVY.fullmatch(name))
