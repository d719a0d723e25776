"""A real S3 server on loopback: conda-forge's SeaweedFS, which micromamba installs."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.inputs import WORK

BUCKET = "models"
KEY, SECRET = "tensorhold", "only-for-loopback"
START_SECONDS = 120


def install() -> Path:
    program = WORK / "seaweedfs/bin/weed"
    if not program.exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        subprocess.run([*create, "--prefix", program.parents[1], "seaweedfs"], check=True)
    return program


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def client() -> Any:
    import boto3

    return boto3.client("s3")


def address(path: Path) -> str:
    return f"s3://{BUCKET}/{path.name}"


@contextlib.contextmanager
def serving(*files: Path) -> Iterator[int]:
    """Gives the port of a server that has these files. The `AWS_*` variables lead to it."""
    options = [
        f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
    ]
    ports = free_ports(len(options))
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(dir=WORK) as folder, (WORK / "seaweedfs.log").open("w") as log:
        user = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [user]}))
        command = [str(install()), "server", "-ip=127.0.0.1", "-dir=.", "-master.telemetry=false"]
        command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-volume.max=32"]
        command += [f"{option}={port}" for option, port in zip(options, ports, strict=True)]
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
            try:
                os.environ.update(AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET)
                os.environ.update(
                    AWS_ENDPOINT_URL=f"http://127.0.0.1:{ports[0]}", AWS_DEFAULT_REGION="us-east-1"
                )
                await_port(ports[0])
                client().create_bucket(Bucket=BUCKET)
                for file in files:
                    client().upload_file(str(file), BUCKET, file.name)
                yield ports[0]
            finally:
                server.kill()


def await_port(port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    raise TimeoutError(f"SeaweedFS has not started; see {WORK / 'seaweedfs.log'}")
