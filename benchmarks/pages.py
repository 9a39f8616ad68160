"""Turn the saved results into the tables and the figure that the book's speed page includes."""

from pathlib import Path

import pandas as pd

from benchmarks.report import RESULTS, cell
from benchmarks.workload import INSTANT_SECONDS

FAMILIES = {
    "Partitioning": ("k", "bisecting", "constrained", "one_pass", "pam"),
    "AGNES and DIANA": ("agnes", "diana"),
    "BIRCH, CURE, ROCK and density": ("birch", "cure", "rock", "dbscan", "optics", "denclue"),
    "The others": ("",),
}
VARIANTS = ["overlapping", "duplicates", "real", "2000-rows"]


def write_pages() -> None:
    if (RESULTS / "ratios.csv").exists():
        results = pd.read_csv(RESULTS / "ratios.csv", index_col="workload")
        for name, table in {"main": main, "variants": variants, "calls": calls}.items():
            write_markdown(table(results), RESULTS / f"{name}.md")
    if (RESULTS / "growth.csv").exists():
        draw_growth(pd.read_csv(RESULTS / "growth.csv"), RESULTS / "growth.png")


def main(results: pd.DataFrame) -> pd.DataFrame:
    rows = results[results["group"] == "main"]
    return pd.DataFrame(
        {
            "Rows": rows["rows"].map("{:,}".format),
            "Seconds": seconds(rows).map(cell),
            "MB": rows["peak_mb"].map("{:.0f}".format),
            "Fastest peer": rows["fastest_peer"].fillna(""),
            "Its seconds": rows["peer_seconds"].map(cell),
            "Ratio": ratios(rows),
            "Target": rows["target"].fillna("").str.replace("x", "×"),
        }
    )


def variants(results: pd.DataFrame) -> pd.DataFrame:
    results = results.set_axis(results.index.str.split("/", n=1, expand=True))
    table = ratios(results).unstack().reindex(columns=VARIANTS).dropna(how="all")
    waits = (1000 * seconds(results)).unstack().reindex(columns=["100-rows"])["100-rows"].dropna()
    wait = waits.map(lambda ms: f"{ms:.0f}" if ms <= 1000 * INSTANT_SECONDS else f"**{ms:.0f}**")
    return table.assign(**{"100 rows (ms)": wait}).fillna("").rename_axis("Method")


def calls(results: pd.DataFrame) -> pd.DataFrame:
    shown = results.index.str.endswith((*VARIANTS, "100-rows")) | (results["group"] == "main")
    rows = results[~shown]
    sizes = rows["rows"].map(lambda count: f"{count:,}" if count else "")
    columns = {"Rows": sizes, "Seconds": seconds(rows).map(cell)}
    return pd.DataFrame(columns | {"Peer": rows["fastest_peer"].fillna(""), "Ratio": ratios(rows)})


def seconds(rows: pd.DataFrame) -> pd.Series:
    """The slower of the array and the DataFrame."""
    return rows[["seconds", "dataframe_seconds"]].max(axis=1)


def ratios(rows: pd.DataFrame) -> pd.Series:
    """Each ratio, in bold where it misses its target."""
    return pd.Series(map(ratio_text, rows["ratio"], rows["verdict"]), rows.index, dtype=object)


def ratio_text(ratio: float, verdict: str) -> str:
    if pd.isna(ratio):
        return ""
    text = f"{ratio:.0f}×" if ratio >= 10 else f"{ratio:.{1 if ratio >= 2 else 2}f}×"
    text = f"{ratio:.2g}×" if ratio < 0.1 else text
    return {"met": text, "timed": text, "short": f"**{text}**"}.get(
        verdict, f"**{text} ({verdict})**"
    )


def write_markdown(table: pd.DataFrame, path: Path) -> None:
    table = table.rename_axis((table.index.name or "").capitalize()).reset_index()
    lines = [table.columns, ["---"] * table.shape[1], *table.astype(str).to_numpy()]
    path.write_text("".join(f"| {' | '.join(line)} |\n" for line in lines), encoding="utf-8")


def draw_growth(growth: pd.DataFrame, path: Path) -> None:
    from clusterlib.plot.style import colour_of, legend_below, marker_of, panels

    axes, remaining = panels(len(FAMILIES), size=(3.6, 3.9)), growth.dropna(subset="seconds")
    for ax, (title, starts) in zip(axes, FAMILIES.items(), strict=True):
        belongs = remaining["method"].str.startswith(starts)
        for number, (method, runs) in enumerate(remaining[belongs].groupby("method")):
            style = {"color": colour_of(number), "marker": marker_of(number), "ms": 4}
            ax.loglog(runs["rows"], runs["seconds"], label=method, **style)
        ax.set(title=title, xlabel="rows", ylabel="seconds")
        legend_below(ax, columns=2, fontsize=9)
        remaining = remaining[~belongs]
    axes[0].get_figure(root=True).savefig(path, dpi=160)  # type: ignore[union-attr]
