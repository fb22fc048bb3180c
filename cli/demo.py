"""signrec demo"""

import time

from .load import load_graph
from .options import ShareLabels
from .output import Format, say, show
from .run import tell

USER = "ada-abbot"


def demo(share_labels: ShareLabels = False) -> None:
    """Do the whole job on a generated sample. It starts Neo4j, loads, runs, and prints a list.

    Example: signrec demo
    """
    from signrec.algorithms import run
    from signrec.graph import Store
    from signrec.loaders import sample

    with Store.connect() as store:
        load_graph(store, "demo", sample(), None, share_labels, "signrec demo")
        start = time.perf_counter()
        tell(run(store, "demo"), start)
        say(f"\nThe best films for {USER}:")
        best = store.recommendations("demo", USER).head(5)
    show(best[["rank", "title", "score", "reason"]], Format.table)
    why = f"signrec explain {USER} {best['item'].iloc[0]} --dataset demo"
    say(f"\nNext:\n  {why}\n  signrec db browser\n  signrec load movielens ml-100k")
