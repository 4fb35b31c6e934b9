"""Runs as batch jobs of a real Nomad agent, where `nomad` is in PATH."""
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

from running import Running, eventually, shell, workers_of


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@unittest.skipUnless(shutil.which("nomad"), "Nomad is not installed")
class Nomad(Running):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="samovar-nomad-", ignore_cleanup_errors=True)))
        ports = {name: free_port() for name in ("http", "rpc", "serf")}
        (folder / "agent.json").write_text(json.dumps({
            "bind_addr": "127.0.0.1", "ports": ports, "disable_update_check": True,
            "consul": {"auto_advertise": False, "server_auto_join": False, "client_auto_join": False},
            # Left to itself, it asks the clouds' metadata addresses and Consul what machine this is.
            "client": {"node_class": "etl", "cpu_total_compute": 4000,
                       "options": {"fingerprint.denylist": "env_aws,env_azure,env_digitalocean,env_gce,consul,vault",
                                   "driver.allowlist": "raw_exec"}}}))
        agent = cls.enterClassContext(subprocess.Popen(["nomad", "agent", "-dev", f"-config={folder}/agent.json"],
                                                       stdout=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(folder)}))
        cls.addClassCleanup(agent.terminate)
        cls.url = f"http://127.0.0.1:{ports['http']}"
        cls.options = ["--nomad", cls.url, "--isolation", "none", "--nomad-constraints", "node.class=etl"]
        eventually(lambda: [node for node in cls.ask("nodes") if node["Status"] == "ready"])

    @classmethod
    def ask(cls, resource):
        try:
            with urllib.request.urlopen(f"{cls.url}/v1/{resource}") as answer:
                return json.load(answer)
        except OSError:
            return []

    def test_a_run_is_placed_stopped_or_lost(self):
        run = self.ended(self.queue(shell("echo in $NOMAD_TASK_NAME with $NOMAD_MEMORY_LIMIT"), memory_limit=300), "succeeded")
        self.assertIn("in worker with 300", run["log"])
        stopped = self.queue(self.gate("first"))
        self.reach("first")
        self.admin.post(f"runs/{stopped}/stop")
        self.ended(stopped, "stopped")
        eventually(lambda: not workers_of(self.daemon))
        lost = self.queue(self.gate("second"))
        self.reach("second")
        os.kill(*workers_of(self.daemon), signal.SIGKILL)
        self.assertIn("failed in Nomad", self.ended(lost, "lost")["cause"])
        self.write({"second": ""})

    def test_a_run_without_a_place_waits_until_it_is_stopped(self):
        self.daemon.options += ["--nomad-constraints", "node.class=other"]
        self.restart(signal.SIGTERM)
        number = self.queue(self.mark("ran"))
        eventually(lambda: [job for job in self.ask("jobs") if job["Status"] == "pending"])
        self.assertEqual(self.run_of(number)["state"], "starting")
        self.admin.post(f"runs/{number}/stop")
        eventually(lambda: all(job["Status"] == "dead" for job in self.ask("jobs")))
        self.assertEqual(self.marks(), [])


if __name__ == "__main__":
    unittest.main()
