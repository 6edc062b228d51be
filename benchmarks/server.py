"""Time one sentence and one correction through `phraseloom serve`, then load it with many clients.

    python benchmarks/server.py RESULTS [--clients 32] [--seconds 60]

RESULTS is a results folder with a test set. The server runs on a copy of it, on loopback.
"""

import argparse
import http.client
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from phraseloom.corpus.folder import CorpusFolder, read_set, set_names
from phraseloom.results import CORRECTIONS_FILE, ResultsFolder
from phraseloom.text.pipeline import TextPipeline

LEARNING = 0.05  # the share of a loading client's turns that teach
TIMED = 300  # sentences

Pairs = list[tuple[str, str]]


class Client:
    """One connection, kept open. It notes each request's milliseconds, and what went wrong."""

    def __init__(self, port: int, pipeline: TextPipeline) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.languages = {"source": pipeline.source, "target": pipeline.target}
        self.times: dict[str, list[float]] = {"/translate": [], "/suggest": []}
        self.errors: Counter[str] = Counter()
        self.taught: Pairs = []

    def post(self, route: str, **fields: str) -> dict:
        body, start = json.dumps(fields | self.languages), time.perf_counter()
        try:
            self.connection.request("POST", route, body.encode(), {"Content-Type": "application/json"})
            answer = json.load(self.connection.getresponse())
        except (OSError, http.client.HTTPException, ValueError) as error:
            self.connection.close()
            answer = {"error": repr(error)}
        self.times[route].append(1000 * (time.perf_counter() - start))
        if "error" in answer:
            self.errors[answer["error"]] += 1
        return answer

    def teach(self, source: str, target: str) -> None:
        if self.post("/suggest", q=source, s=target).get("success"):
            self.taught.append((source, target))

    def keep_busy(self, number: int, pairs: Pairs, stop: threading.Event) -> None:
        """Each correction has a source of its own, so that it must come back as it was taught."""
        rng = random.Random(number)
        while not stop.is_set():
            source, target = rng.choice(pairs)
            if rng.random() < LEARNING:
                source, target = (f"{number}.{len(self.taught)} {side}" for side in (source, target))
                self.teach(source, target)
                if self.post("/translate", q=source).get("translatedText") != target:
                    self.errors["a correction did not come back"] += 1
            else:
                self.post("/translate", q=source)


@contextmanager
def serving(results: Path, *options: str) -> Iterator[tuple[psutil.Process, int, Path]]:
    """A fresh server on a fresh copy: its process, its port and its file of corrections."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(results, Path(scratch, "results"))
        (copy / CORRECTIONS_FILE).unlink(missing_ok=True)
        command = [sys.executable, "-m", "phraseloom", "serve", str(copy), "--port", "0", "--key", ""]
        with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, encoding="utf-8") as server:
            try:
                for line in server.stderr:
                    if found := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                        break
                    print(line, end="", file=sys.stderr)
                else:
                    sys.exit("The server did not start.")
                threading.Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True).start()
                yield psutil.Process(server.pid), int(found[1]), copy / CORRECTIONS_FILE
            finally:
                server.terminate()


def spread(times: list[float]) -> str:
    median, high, most = np.percentile(times, [50, 95, 100])
    return f"median {median:.1f} ms, 95% {high:.1f}, longest {most:.0f} ({len(times):,} requests)"


def alone(results: Path, pipeline: TextPipeline, pairs: Pairs) -> None:
    """As a translator works: translate a sentence, correct it, and go on to the next."""
    with serving(results) as (_, port, _):
        client = Client(port, pipeline)
        for source, target in random.Random(0).sample(pairs, min(TIMED, len(pairs))):
            client.post("/translate", q=source)
            client.teach(source, target)
    print(
        f"One sentence:   {spread(client.times['/translate'])}; the first {client.times['/translate'][0]:.0f}"
    )
    print(f"One correction: {spread(client.times['/suggest'])}")
    print(f"Errors: {dict(client.errors) or 0}")


def together(results: Path, pipeline: TextPipeline, pairs: Pairs, count: int, seconds: float) -> None:
    with serving(results) as (server, port, corrections), ThreadPoolExecutor(count) as pool:
        clients, stop = [Client(port, pipeline) for _ in range(count)], threading.Event()
        megabytes = [server.memory_info().rss >> 20]
        running = [pool.submit(one.keep_busy, number, pairs, stop) for number, one in enumerate(clients)]
        try:
            for _ in range(6):
                time.sleep(seconds / 6)
                megabytes.append(server.memory_info().rss >> 20)
        finally:
            stop.set()
        for one in running:
            one.result()
        lines = map(json.loads, corrections.read_bytes().splitlines())
        saved = Counter((line["source"], line["target"]) for line in lines)
    taught = Counter(pair for one in clients for pair in one.taught)
    times = [took for one in clients for route in one.times.values() for took in route]
    print(f"{count} clients: {len(times) / seconds:.0f} requests a second, {spread(times)}")
    print(f"Errors: {dict(sum((one.errors for one in clients), Counter())) or 0}")
    print(f"Corrections: {taught.total():,} taught, {saved.total():,} saved, {(taught - saved).total()} lost")
    print(f"Resident MB, every {seconds / 6:.0f} s: {', '.join(map(str, megabytes))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    corpus = ResultsFolder(options.results).corpus
    pipeline, test = TextPipeline.load(CorpusFolder(corpus).pipeline), read_set(corpus, set_names(corpus)[-1])
    pairs = [pair for pair in zip(test.source, test.references[0], strict=True) if all(map(str.strip, pair))]
    alone(options.results, pipeline, pairs)
    together(options.results, pipeline, pairs, options.clients, options.seconds)


if __name__ == "__main__":
    main()
