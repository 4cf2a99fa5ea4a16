"""Describes what a matplotlib figure shows, as data, whether pandas, seaborn or pyplot drew it."""

import contextlib
from typing import Any


def describe(figure: Any) -> list[dict[str, Any]]:
    return [_describe_axes(axes) for axes in figure.axes if not hasattr(axes, "_colorbar")]


def _describe_axes(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection, QuadMesh
    from matplotlib.contour import ContourSet
    from matplotlib.patches import Wedge

    def among(artists: Any, kind: type) -> list[Any]:
        return [artist for artist in artists if isinstance(artist, kind)]

    legend = axes.get_legend()
    # seaborn adds empty artists, only to have them in the legend.
    lines = [line for line in axes.lines if len(line.get_xydata())]
    scatters = [c for c in among(axes.collections, PathCollection) if len(c.get_offsets())]
    wedges, meshes = among(axes.patches, Wedge), among(axes.collections, QuadMesh)
    return {
        "title": axes.get_title() or axes.get_title("left") or axes.get_title("right"),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xticks": [label for _, label in _ticks(axes.xaxis)],
        "yticks": [label for _, label in _ticks(axes.yaxis)],
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [_points(line, axes) for line in lines],
        "line_colours": [_colour(line.get_color()) for line in lines],
        "scatters": [_numbers(points.get_offsets()) for points in scatters],
        "scatter_colours": [_point_colours(points) for points in scatters],
        **_bars(axes),
        "wedges": [(str(w.get_label()), float(w.theta2 - w.theta1) / 360) for w in wedges],
        "wedge_colours": [_colour(wedge.get_facecolor()) for wedge in wedges],
        "images": [_numbers(image.get_array()) for image in axes.images],
        "heatmaps": [_numbers(grid.get_array()) for grid in (*axes.images, *meshes)],
        "contours": [
            (float(level), [*curves])
            for contours in among(axes.collections, ContourSet)
            for level, curves in zip(contours.levels, contours.allsegs, strict=False)
        ],
    }


def _points(line: Any, axes: Any) -> Any:
    """pandas counts evenly spaced dates in periods, where matplotlib counts any date in days."""
    points = line.get_xydata().copy()
    has_periods = getattr(axes, "freq", None) and axes.xaxis.have_units()  # Durations have none.
    if has_periods and line.get_transform() == axes.transData and not (points[:, 0] % 1).any():
        import pandas as pd

        counts, period = points[:, 0].astype("int64"), pd.PeriodDtype(axes.freq)
        with contextlib.suppress(ValueError, OverflowError):  # A line far outside any calendar.
            starts = pd.arrays.PeriodArray(counts, period).to_timestamp()
            points[:, 0] = (starts - pd.Timestamp("1970-01-01")) / pd.Timedelta("1D")
    return points


def _bars(axes: Any) -> dict[str, Any]:
    from matplotlib.patches import Rectangle

    rectangles = (patch for patch in axes.patches if isinstance(patch, Rectangle))
    bars = [bar for bar in rectangles if bar.get_width() or bar.get_height()]
    groups = (c for c in axes.containers if getattr(c, "orientation", "") == "horizontal")
    lying = {bar for group in groups for bar in group}
    measures = [
        (bar.get_y() + bar.get_height() / 2, bar.get_width())
        if bar in lying
        else (bar.get_x() + bar.get_width() / 2, bar.get_height())
        for bar in bars
    ]
    ticks = _ticks(axes.yaxis if lying else axes.xaxis) if bars else []
    nearest = (min(ticks, key=lambda t: abs(t[0] - at), default=(0, "")) for at, _ in measures)
    return {
        "bars": [(float(centre), float(length)) for centre, length in measures],
        "bar_labels": [label for _, label in nearest],
        "bar_colours": [_colour(bar.get_facecolor()) for bar in bars],
        "horizontal": bool(lying),
    }


def _ticks(axis: Any) -> list[tuple[float, str]]:
    """Return them as they are read: from left to right, or from top to bottom.

    It asks the formatter, since making the labels themselves is most of the cost of drawing.
    """
    places = axis.get_majorticklocs()
    low, high = sorted(axis.get_view_interval())
    margin = (high - low) * 1e-9
    ticks = zip(places, axis.get_major_formatter().format_ticks(places), strict=True)
    shown = [(at, str(label)) for at, label in ticks if low - margin <= at <= high + margin]
    return sorted(shown, reverse=bool(axis.get_inverted()) == (axis.axis_name == "x"))


def _numbers(array: Any) -> Any:
    import numpy as np

    return array.astype(float).filled(np.nan) if np.ma.is_masked(array) else np.asarray(array)


def _colour(colour: Any) -> str:
    from matplotlib.colors import to_hex

    return to_hex(colour)


def _point_colours(points: Any) -> list[str]:
    points.update_scalarmappable()
    faces = points.get_facecolor()
    colours = [*map(tuple, faces if len(faces) else points.get_edgecolor())] or [(0, 0, 0)]
    names = {colour: _colour(colour) for colour in set(colours)}
    return [names[colours[n % len(colours)]] for n in range(len(points.get_offsets()))]
