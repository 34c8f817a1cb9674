"""Prints the share of trials that came out true, for each figure."""

import numpy as np


def show(title, trials):
    print(title)
    for figure, results in trials.items():
        print(f"  {figure:40} {100 * np.mean(results):6.2f}%  ({sum(results)} of {len(results)})", flush=True)
