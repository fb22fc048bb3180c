"""signrec demo"""

from .load import load_graph
from .options import ShareLabels
from .output import Format, say, show
from .run import run_and_report

USER = "ada-abbot"


def demo(share_labels: ShareLabels = False) -> None:
    """Do the whole job on a generated sample. It starts Neo4j, loads, runs, and prints a list."""
    from signrec.algorithms import make_model
    from signrec.graph import Store
    from signrec.loaders import sample

    model = make_model()
    with Store.connect() as store:
        load_graph(store, "demo", sample(), None, share_labels, "signrec demo")
        run_and_report(store, "demo", model)
        say(f"\nThe best films for {USER}:")
        show(
            store.recommendations("demo", USER, model.name).head(5)[["rank", "title", "score", "reason"]], Format.table
        )
    say(f"\nNext:\n  signrec neighbours {USER} --dataset demo\n  signrec db browser\n  signrec load movielens ml-100k")
