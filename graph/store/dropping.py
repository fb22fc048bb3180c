"""Drop a dataset, and tell beforehand what else would go with it."""

import pandas as pd

from ..progress import progress
from .database import Database
from .datasets import MEMBERS
from .edges import BATCH_ROWS, delete_all
from .model_files import ModelFiles
from .writer import Writer

OUR_TYPES = "RATED|TRUSTS|DISTRUSTS|WINNER|LOSER|AGREES|DISAGREES|RATES_FOR|RATES_AGAINST|NEIGHBOUR|RECOMMENDED"


def others_edges(database: Database, dataset: str) -> dict[str, int]:
    """Count by type the relationships that are not the dataset's, but would go with its nodes."""
    inside = f"CASE WHEN m:Dataset THEN m.name = $dataset ELSE m:{'|'.join(MEMBERS)} AND m.dataset = $dataset END"
    query = f"""
        CALL () {{ {" UNION ALL ".join(f"MATCH (n:{label} {{dataset: $dataset}}) RETURN n" for label in MEMBERS)}
            UNION ALL MATCH (n:Dataset {{name: $dataset}}) RETURN n }}
        MATCH (n)-[r]-(m) WHERE NOT (r:{OUR_TYPES} AND coalesce({inside}, false))
        RETURN type(r) AS type, count(DISTINCT r) AS edges ORDER BY type"""
    return {row["type"]: row["edges"] for row in database.rows(query, dataset=dataset)}


def drop(writer: Writer) -> None:
    """Delete a dataset. Its node goes last, so a drop that was cut short still shows, and can be repeated."""
    database, dataset = writer.database, writer.dataset
    writer.run("MATCH (d:Dataset {name: $dataset}) SET d.state = 'dropping'")
    ModelFiles(database, dataset).delete()
    members = {label: f"MATCH (n:{label} {{dataset: $dataset}})" for label in MEMBERS}
    count = "{} RETURN count(n) AS nodes, sum(COUNT {{ (n)-->() }}) AS edges"
    sizes = pd.DataFrame(
        [database.rows(count.format(match), dataset=dataset)[0] for match in members.values()], MEMBERS
    )
    with progress(f"Dropping {dataset}", sizes.to_numpy().sum()) as advance:
        for direction in ("(n)-[r]->()", "(n)<-[r]-()"):
            for match in members.values():
                delete_all(writer, match, direction, advance)
        for label, match in members.items():
            for start in range(0, nodes := sizes["nodes"][label], BATCH_ROWS):
                writer.run(f"{match} WITH n LIMIT {BATCH_ROWS} DETACH DELETE n")
                advance(min(BATCH_ROWS, nodes - start))
    database.change("MATCH (d:Dataset {name: $dataset, writer: $token}) DETACH DELETE d", **writer.claim)
