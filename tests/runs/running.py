"""A test case that is logged in to a server of its own, which takes runs, on the database in SAMOVAR_TEST_DATABASE."""
import contextlib
import functools
import os
import signal
import subprocess
import time
from pathlib import Path

import databases
from daemon import Daemon
from documents import job, note
from workspace import Workspace


@functools.cache
def can_isolate():
    """Many containers cannot."""
    with contextlib.suppress(FileNotFoundError):
        return subprocess.run("/usr/bin/bwrap --bind / / --unshare-pid --proc /proc true".split()).returncode == 0
    return False


def shell(script, name="shell"):
    return {"name": name, "type": "SHELL", "insertScript": "Y", "script": script}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited a minute"
        time.sleep(0.02)
    return value


def workers_of(daemon):
    """The ids of the `samovar worker` processes that report to it."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if file.read_bytes().split(b"\0")[1:3] == [b"worker", daemon.url.encode()]:
                found.append(int(file.parent.name))
    return found


class Running(Workspace):
    options = []

    def setUp(self):
        super().setUp()
        self.database = databases.shared().fresh()
        self.daemon = self.serve(*self.options)
        self.admin = self.daemon.login()
        self.environment.update(SAMOVAR_URL=self.daemon.url, SAMOVAR_TOKEN=self.admin.token)

    def tearDown(self):
        verified = self.daemon.command("verify")
        self.assertEqual(verified.returncode, 0, verified.stdout + verified.stderr)

    def serve(self, *options):
        daemon = self.enterContext(Daemon(self.database, *([] if can_isolate() else ["--isolation", "none"]), *options))
        self.addCleanup(lambda: [os.kill(worker, signal.SIGKILL) for worker in workers_of(daemon)])
        return daemon

    def restart(self, how):
        self.daemon.stop(how)
        self.daemon.start(self.daemon.url.removeprefix("http://"))

    def sql(self, text):
        return databases.shared().sql(self.database, text)

    def commit(self, files):
        return self.admin.commit(*((path, text.encode()) for path, text in files.items()))["revision"]

    def user(self, name, rights):
        self.admin.post("users", name=name, password="a long password", rights=rights)
        return self.daemon.login(name, "a long password")

    def mark(self, name, text=None):
        """An entry that adds a line to what `marks` returns."""
        return note(name, text, str(self.folder / "marks"))

    def marks(self):
        return self.read("marks").splitlines() if (self.folder / "marks").exists() else []

    def gate(self, name="gate"):
        """An entry that makes the file NAME.reached, and waits for the file NAME."""
        return shell(f"cd {self.folder}; touch {name}.reached; until [ -e {name} ]; do sleep 0.02; done", name)

    def reach(self, name="gate"):
        eventually((self.folder / f"{name}.reached").exists)

    def queue(self, *entries, **request):
        """Commits a job of these entries if there are any, and returns the number of a run of it."""
        if entries:
            self.commit({"/main.kjb": job("main", *entries)})
        return self.admin.post("runs", **{"path": "/main.kjb", **request})["id"]

    def run_of(self, number):
        return self.admin.get(f"runs/{number}")

    def ended(self, number, state):
        run = eventually(lambda: (found := self.run_of(number)).get("ended") and found)
        run["log"] = self.admin.get(f"runs/{number}/log")["text"]
        self.assertEqual(run["state"], state, run)
        return run
