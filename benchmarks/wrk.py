"""Load from `wrk`, which takes little of the cores that it shares with the service."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

_SCRIPT = """
local requests, number = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", "/annotate", nil, body)
  end
end
function request()
  number = number % #requests + 1
  return requests[number]
end
function done(summary)
  local errors = summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(summary.duration / 1e6, summary.requests - errors.status, errors.status, lost)
end
"""


class Outcome(NamedTuple):
    seconds: float
    n_served: float
    n_refused: float  # got any status but 200
    n_lost: float  # got no reply

    @property
    def rate(self) -> float:
        return self.n_served / self.seconds


def run_wrk(port: int, texts: Iterable[str], n_connections: int, seconds: int) -> Outcome:
    """Each connection posts the next text as soon as it has a reply, whatever its status."""
    with TemporaryDirectory() as scratch:
        script, bodies = Path(scratch, "post.lua"), Path(scratch, "bodies")
        script.write_text(_SCRIPT)
        bodies.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command = ["wrk", "-t1", f"-c{n_connections}", f"-d{seconds}s", "--timeout=60s"]
        command += [f"-s{script}", f"http://127.0.0.1:{port}", "--", str(bodies)]
        output = subprocess.check_output(command, text=True, timeout=seconds + 60)
    return Outcome(*map(float, output.splitlines()[-1].split()))
