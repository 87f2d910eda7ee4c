"""One aws-lambda-ric process, and the Lambda Runtime API that it polls for events."""

import json
import os
import queue
import resource
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MAX_RESPONSE_BYTES = 6 * 1024 * 1024 + 100
INIT_TIMEOUT_SECONDS = 60
MAX_OPEN_FILES = 1024
# Node has these on. Lambda turns each off, unless NODE_OPTIONS asks for it.
FEATURES_OFF = ["experimental-require-module", "experimental-detect-module"]


@dataclass(frozen=True)
class Outcome:
    payload: bytes
    failed: bool
    # Lambda starts a new runtime after a crash, a timeout or a failed start.
    ends_runtime: bool = False


def lambda_error(kind: str, message: str, *, ends_runtime: bool) -> Outcome:
    """An error that Lambda reports itself, in its words, since the driver tells failures apart by them."""
    return Outcome(json.dumps({"errorType": kind, "errorMessage": message}).encode(), True, ends_runtime)


def node_flags(environment: dict[str, str]) -> list[str]:
    """What the bootstrap script of Lambda's Node runtime passes."""
    options = environment.get("NODE_OPTIONS", "").split()
    memory_mib = int(environment["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"])
    young_mib = memory_mib // 10
    return [
        "--expose-gc",
        "--max-http-header-size=81920",
        *(f"--no-{feature}" for feature in FEATURES_OFF if f"--{feature}" not in options),
        f"--max-semi-space-size={young_mib // 6}",
        f"--max-old-space-size={memory_mib - young_mib}",
    ]


class RuntimeApi(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), RuntimeApiHandler)
        # Headers and body of each event. None releases a poll whose process has gone.
        self.events: queue.SimpleQueue[tuple[dict[str, str], bytes] | None] = queue.SimpleQueue()
        self.outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
        self.initialised = threading.Event()

    def handle_error(self, request: object, client_address: object) -> None:
        """A killed runtime drops its connection, which is no fault of the server."""


class RuntimeApiHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: RuntimeApi

    def do_GET(self) -> None:
        """/runtime/invocation/next"""
        self.server.initialised.set()
        if event := self.server.events.get():
            self.reply(200, *event)

    def do_POST(self) -> None:
        """/runtime/invocation/<id>/response, /runtime/invocation/<id>/error and /runtime/init/error"""
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if len(body) > MAX_RESPONSE_BYTES:
            message = f"Response payload size exceeded maximum allowed payload size ({MAX_RESPONSE_BYTES} bytes)."
            outcome = lambda_error("Function.ResponseSizeTooLarge", message, ends_runtime=False)
        else:
            outcome = Outcome(body, failed=self.path.endswith("/error"), ends_runtime=self.path.endswith("/init/error"))
        self.server.outcomes.put(outcome)
        self.reply(202, {}, b"")

    def reply(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


class RuntimeProcess:
    def __init__(self, environment: dict[str, str], log: Path) -> None:
        self.api = RuntimeApi()
        threading.Thread(target=self.api.serve_forever, daemon=True).start()
        toolchain = Path(os.environ["FLASHOVER_TOOLCHAIN"])
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                [
                    toolchain / "bin/node",
                    *node_flags(environment),
                    toolchain / "ric/node_modules/aws-lambda-ric/index.mjs",
                    environment["_HANDLER"],
                ],
                cwd=environment["LAMBDA_TASK_ROOT"],
                env={**environment, "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{self.api.server_port}"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        resource.prlimit(self.process.pid, resource.RLIMIT_NOFILE, (MAX_OPEN_FILES, MAX_OPEN_FILES))
        threading.Thread(target=self.report_exit, daemon=True).start()
        # As on Lambda, start-up does not count against the function's timeout.
        self.api.initialised.wait(INIT_TIMEOUT_SECONDS)

    def report_exit(self) -> None:
        status = self.process.wait()
        reason = "signal: killed" if status == -9 else "signal: aborted" if status == -6 else f"exit status {status}"
        message = f"Error: Runtime exited with error: {reason}"
        self.api.outcomes.put(lambda_error("Runtime.ExitError", message, ends_runtime=True))
        self.api.initialised.set()

    def is_running(self) -> bool:
        return self.process.poll() is None

    def invoke(self, request_id: str, function_arn: str, event: bytes, timeout_seconds: int) -> Outcome:
        headers = {
            "Content-Type": "application/json",
            "Lambda-Runtime-Aws-Request-Id": request_id,
            "Lambda-Runtime-Deadline-Ms": str(int((time.time() + timeout_seconds) * 1000)),
            "Lambda-Runtime-Invoked-Function-Arn": function_arn,
        }
        self.api.events.put((headers, event))
        try:
            return self.api.outcomes.get(timeout=timeout_seconds)
        except queue.Empty:
            message = f"RequestId: {request_id} Error: Task timed out after {timeout_seconds}.00 seconds"
            return lambda_error("Sandbox.Timedout", message, ends_runtime=True)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.api.events.put(None)
        self.api.shutdown()
        self.api.server_close()
