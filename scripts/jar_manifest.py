"""Remake graph/server/jars.txt with Maven: python scripts/jar_manifest.py NEO4J_VERSION BROWSER_VERSION"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

MANIFEST = Path(__file__).parents[1] / "graph" / "server" / "jars.txt"
POM = """<project>
  <modelVersion>4.0.0</modelVersion><groupId>signrec</groupId><artifactId>server</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{}</version></dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
</project>"""


def main(neo4j: str, browser: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(neo4j, browser))
        options = ["-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true", "-DoutputDirectory=jars"]
        subprocess.run(["mvn", "-q", "-B", "dependency:copy-dependencies", *options], cwd=folder, check=True)
        root = Path(folder, "jars")
        lines = [
            f"{jar.relative_to(root).as_posix()} {hashlib.sha256(jar.read_bytes()).hexdigest()}\n"
            for jar in sorted(root.rglob("*.jar"))
        ]
    MANIFEST.write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
