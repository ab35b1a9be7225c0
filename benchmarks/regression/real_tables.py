"""scikit-learn's regression table, and each of statsmodels' that names a target and its inputs."""

import numpy as np
from pandas import DataFrame
from sklearn.datasets import load_diabetes
from statsmodels import datasets


def tables():
    """X and y by name. Text columns are left out, and of two targets the second."""
    found = {"diabetes": load_diabetes(return_X_y=True, scaled=False)}
    for name in sorted(datasets.__all__):
        load = getattr(getattr(datasets, name), "load_pandas", None)
        if load and hasattr(table := load(), "exog"):
            X, y = DataFrame(table.exog).select_dtypes("number"), table.endog
            found[name] = X.to_numpy(float), y.to_numpy(float).reshape(len(y), -1)[:, 0]
    return {name: (X, y) for name, (X, y) in found.items() if len(np.unique(y)) > 2}
