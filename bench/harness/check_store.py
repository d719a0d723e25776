"""Counts the requests and bytes that GPT-2 costs from a real S3 server, and checks the values."""

import contextlib
import os
import socket
import socketserver
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from rows.checkpoints import gpt2_nemo, gpt2_pt

from harness import store
from harness.inputs import GPT2
from harness.jobs import REPOSITORY

RANKS = 4


class Meter(socketserver.ThreadingTCPServer):
    """Passes connections on to a port, and counts what crosses them."""

    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.port = port
        self.requests: list[int] = []
        self.bytes: list[int] = []

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        with socket.create_connection(("127.0.0.1", self.port)) as server:
            threading.Thread(target=self.pump, args=(server, request, False), daemon=True).start()
            self.pump(request, server, True)

    def pump(self, source: socket.socket, sink: socket.socket, is_asking: bool) -> None:
        with contextlib.suppress(OSError):
            while piece := source.recv(1 << 20):
                self.bytes.append(len(piece))
                self.requests.append(piece.count(b" HTTP/1.1\r\n") if is_asking else 0)
                sink.sendall(piece)

    def take(self) -> tuple[int, int]:
        counts = sum(self.requests), sum(self.bytes)
        self.requests, self.bytes = [], []
        return counts


def run(*command: object) -> str:
    program, *arguments = map(str, command)
    return subprocess.check_output([REPOSITORY / "target/debug" / program, *arguments], text=True)


def expected_share(rank: int) -> set[str]:
    """What the example `rank` prints."""
    from safetensors.numpy import load_file

    lines = set()
    for name, array in load_file(GPT2()).items():
        share = array[len(array) * rank // RANKS : len(array) * (rank + 1) // RANKS]
        lines.add(f"{name}\t{share.size} values\tchecksum {share.view('u4').sum(dtype='u4')}")
    return lines


def main() -> int:
    build = ["cargo", "build", "--quiet", "--workspace", "--bin=tensorhold", "--example=rank"]
    subprocess.run(build, cwd=REPOSITORY, check=True)
    files, expected = [GPT2(), gpt2_pt(), gpt2_nemo()], [expected_share(rank) for rank in range(RANKS)]
    verdicts = []
    with store.serving(*files) as port, Meter(port) as meter, ThreadPoolExecutor(RANKS) as workers:
        threading.Thread(target=meter.serve_forever, daemon=True).start()
        os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{meter.server_address[1]}"
        for file in files:
            address, size = store.address(file), file.stat().st_size
            listed = run("tensorhold", "inspect", address)
            requests, moved = meter.take()
            print(f"{address}: listing took {requests} requests and {moved / size:.3%} of the file")
            verdicts.append("wte.weight" in listed and 0 < requests <= 10 and moved < size / 100)

            shares = [workers.submit(run, "examples/rank", address, rank, RANKS) for rank in range(RANKS)]
            is_right = [set(share.result().splitlines()) for share in shares] == expected
            requests, moved = meter.take()
            print(f"  {RANKS} ranks took {requests} requests and {moved / size:.3f} of it; right: {is_right}")
            verdicts.append(is_right and moved <= size * 1.1)
        meter.shutdown()
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
