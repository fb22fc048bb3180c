// preferences
MATCH (u:User {dataset: $dataset, id: $user})
MATCH (u)-[side]->(p:Preference)
WITH u, side, p
ORDER BY side:AGREES|DISAGREES DESC, p.winner, p.loser LIMIT 4
MATCH items = (p)-[:WINNER|LOSER]->()
RETURN u, side, items

// agreement
MATCH (u:User {dataset: $dataset, id: $user})
MATCH (v:User {dataset: $dataset, id: $other})
MATCH path = (u)-[a]->(p:Preference)<-[b]-(v)
WITH path, (a:AGREES|RATES_FOR) = (b:AGREES|RATES_FOR) AS agree
ORDER BY p.winner, p.loser
WITH agree, collect(path)[..2] AS paths
RETURN agree, paths

// friends
MATCH (u:User {dataset: $dataset, id: $user})
MATCH path = (u)-[:TRUSTS|DISTRUSTS]-(other)
RETURN path ORDER BY other.id LIMIT 12

// nearest
MATCH (u:User {dataset: $dataset, id: $user})
MATCH path = (u)-[r:NEIGHBOUR {model: $model}]->(other)
WHERE r.rank <= 6
RETURN path, [link = (u)-[:TRUSTS|DISTRUSTS]->(other) | link] AS links

// paths
MATCH (u:User {dataset: $dataset, id: $user})
MATCH best = (u)-[:RECOMMENDED {model: $model, rank: 1}]->(i)
RETURN best, COLLECT {
  MATCH path = (u)-[tie:TRUSTS|DISTRUSTS|NEIGHBOUR]->()-[:RATED]->(i)
  WHERE NOT tie:NEIGHBOUR OR tie.model = $model
  RETURN path ORDER BY coalesce(tie.rank, 0) LIMIT 4
} AS paths
