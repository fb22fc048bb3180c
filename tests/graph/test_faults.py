import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "faults.py"


@pytest.mark.skipif(os.name == "nt", reason="the script forks and sends signals")
def test_commands_that_are_killed_or_interrupted_are_completed_by_the_same_command(local_cypher, home):
    options = "--cases", "3", "--server-share", "0", "--home", home
    done = subprocess.run([sys.executable, SCRIPT, *options], capture_output=True, text=True)
    assert done.stdout.endswith("3 passed\n"), done.stdout + done.stderr
