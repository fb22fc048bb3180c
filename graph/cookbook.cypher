// top
MATCH (d:Dataset {name: $dataset})
OPTIONAL MATCH (u:User {dataset: $dataset, id: $user})
WHERE EXISTS { (u)-[:RECOMMENDED {model: $model}]->() }
WITH coalesce(u, d) AS someone
MATCH (someone)-[r:RECOMMENDED {model: $model}]->(i)
RETURN i.id AS item, i.title AS title, r.score AS score, r.reason AS reason
ORDER BY r.rank LIMIT toInteger($n)

// genre
MATCH (u:User {dataset: $dataset, id: $user})
MATCH (u)-[r:RECOMMENDED {model: $model}]->(i)
WHERE $genre IN i.genres
RETURN i.id AS item, i.title AS title, r.score AS score, r.reason AS reason
ORDER BY r.rank LIMIT toInteger($n)

// unseen
MATCH (u:User {dataset: $dataset, id: $user})
MATCH (u)-[r:RECOMMENDED {model: $model}]->(i)
WHERE coalesce(i.available, true) <> false
  AND NOT EXISTS { (u)-[:RATED]->(i) }
  AND NOT i IN COLLECT { MATCH (u)-[:AGREES|DISAGREES]->()-[:WINNER|LOSER]->(compared) RETURN compared }
RETURN i.id AS item, i.title AS title, r.score AS score, r.reason AS reason
ORDER BY r.rank LIMIT toInteger($n)

// neighbours
MATCH (u:User {dataset: $dataset, id: $user})
MATCH (u)-[r:NEIGHBOUR {model: $model}]->(other)
RETURN other.id AS user, other.name AS name, r.similarity AS similarity
ORDER BY r.rank LIMIT toInteger($n)

// why
MATCH (u:User {dataset: $dataset, id: $user})
MATCH (i:Item {dataset: $dataset, id: $item})
OPTIONAL MATCH (u)-[r:RECOMMENDED {model: $model}]->(i)
RETURN i.title AS title, r.rank AS rank, r.reason AS reason, COLLECT {
  MATCH (u)-[tie:TRUSTS|DISTRUSTS|NEIGHBOUR]->(other)-[rated:RATED]->(i)
  WHERE NOT tie:NEIGHBOUR OR tie.model = $model
  RETURN {user: other.id, tie: type(tie), rating: rated.rating}
  ORDER BY type(tie) DESC, other.id
} AS people

// group
MATCH (u:User {dataset: $dataset}) WHERE u.id IN $users
WITH collect(u) AS members
UNWIND members AS member
MATCH (member)-[r:RECOMMENDED {model: $model}]->(i)
WITH members, i, count(*) AS lists, sum(1.0 / (10 + r.rank)) AS score
WHERE none(member IN members WHERE EXISTS { (member)-[:RATED]->(i) })
RETURN i.id AS item, i.title AS title, score, lists
ORDER BY score DESC, item LIMIT toInteger($n)

// rate
MERGE (u:User {dataset: $dataset, id: $user})
MERGE (i:Item {dataset: $dataset, id: $item})
MERGE (u)-[r:RATED]->(i)
SET r.rating = $rating, r.at = datetime()

// choose
WITH $winner < $loser AS agrees WHERE $winner <> $loser
MERGE (u:User {dataset: $dataset, id: $user})
MERGE (a:Item {dataset: $dataset, id: CASE WHEN agrees THEN $winner ELSE $loser END})
MERGE (b:Item {dataset: $dataset, id: CASE WHEN agrees THEN $loser ELSE $winner END})
MERGE (p:Preference {dataset: $dataset, winner: a.id, loser: b.id})
SET p.caption = coalesce(a.title, a.id) + ' > ' + coalesce(b.title, b.id)
MERGE (p)-[:WINNER]->(a)
MERGE (p)-[:LOSER]->(b)
FOREACH (old IN [(u)-[r:AGREES|DISAGREES]->(p) | r] | DELETE old)
CREATE (u)-[:$(CASE WHEN agrees THEN 'AGREES' ELSE 'DISAGREES' END) {at: datetime()}]->(p)

// link
WITH CASE WHEN $trusts THEN 'TRUSTS' ELSE 'DISTRUSTS' END AS type WHERE $user <> $other
MERGE (u:User {dataset: $dataset, id: $user})
MERGE (other:User {dataset: $dataset, id: $other})
FOREACH (old IN [(u)-[r:TRUSTS|DISTRUSTS]->(other) | r] | DELETE old)
CREATE (u)-[:$(type) {at: datetime()}]->(other)

// forget
MATCH (u:User {dataset: $dataset, id: $user})
WITH u, COLLECT { MATCH (u)-->(p:Preference {dataset: $dataset}) RETURN DISTINCT p } AS held
DETACH DELETE u
WITH held UNWIND held AS p
WITH p WHERE NOT EXISTS { (p)-[:!WINNER&!LOSER]-() }
DETACH DELETE p
