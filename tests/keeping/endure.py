#!/usr/bin/env python3
"""Shows that no acknowledged commit is lost, and that no reader sees half of one.

16 clients commit through two daemons (one on SQLite), while the daemons are killed, the database crashes and the disk
fills up. Then each acknowledgement is held against the repository, and `verify` must be clean. So must a backup that
was taken on the way.
"""
import argparse
import collections
import contextlib
import http.client
import io
import json
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "support"))
import databases  # noqa: E402
from daemon import Client, Daemon, Refused  # noqa: E402

WRITERS, READERS = 16, 2
PATIENCE = 120


def files_of(directory, count):
    """What one commit writes. A reader must see one count in all three."""
    return {f"{directory}/count.txt": b"%d" % count,
            f"{directory}/db.kdb": b"<connection><name>%d</name><password>pw%d</password></connection>" % (count, count),
            f"{directory}/load.ktr": b"<transformation><step><name>%d</name></step></transformation>" % count}


class Trial:
    def __init__(self, daemons, pause):
        self.daemons, self.pause, self.token = daemons, pause, daemons[0].login().token
        self.acknowledged, self.counts, self.lock = {}, collections.Counter(), threading.Lock()
        self.padding, self.ending, self.failed, self.clients = 0, threading.Event(), False, []
        self.sending, self.latest_url = threading.Event(), None

    def count(self, what):
        with self.lock:
            self.counts[what] += 1

    def insist(self, request):
        """Sends the same request, to any daemon, until one gives an answer."""
        while not self.failed:
            daemon = random.choice(self.daemons)
            client = Client(daemon.url, self.token)
            client.url, client.http.timeout = daemon.url, PATIENCE
            try:
                if daemon.process:
                    return request(client)
            except Refused as refusal:
                if refusal.status != 503:
                    raise
                self.count("answers of 503")
            except (OSError, http.client.HTTPException):
                self.count("broken requests")
            finally:
                client.http.close()
            time.sleep(0.05)
        raise RuntimeError("the trial has failed elsewhere")

    def read(self, directory, **query):
        """Returns the revision and the count, once it has checked that the files agree."""
        def export(client):
            stream = io.BytesIO(client.get("export", path=directory, secrets="true", **query))
            records = [(line, stream.read(line["size"] + 1)[:-1] if "size" in line else None)
                       for line in map(json.loads, stream)]
            if records[-1][0].get("error", {}).get("code") == "unavailable":
                raise ConnectionError
            assert records[-1][0] == {"end": True}, records[-1]
            return records[0][0]["revision"], {line["path"]: data for line, data in records if data is not None}

        revision, files = self.insist(export)
        count = int(files[f"{directory}/count.txt"])
        assert files == files_of(directory, count), f"half a commit in revision {revision}: {files}"
        return revision, count

    def commit(self, directory, count, writer, **members):
        name = f"{directory} {count} by {writer}"
        changes = list(files_of(directory, count).items())
        if self.padding:
            changes.append((f"/padding/{writer}", random.randbytes(self.padding)))

        def send(client):
            self.latest_url = client.url
            self.sending.set()
            return client.commit(*changes, message=name, id=name, **members)

        reply = self.insist(send)
        with self.lock:
            assert reply["revision"] not in self.acknowledged, f"revision {reply['revision']} was given out twice"
            self.acknowledged[reply["revision"]] = directory, count, name
            self.counts["commits that were repeated, and made once"] += reply["repeated"]

    def keep_writing(self, writer):
        """Counts up in a directory of its own, and now and then in one that all fight over."""
        count = 0
        while not self.ending.wait(random.uniform(0, self.pause)):
            if random.random() < 0.75:
                count += 1
                self.commit(f"/own{writer}", count, writer)
                continue
            base, shared = self.read("/shared")
            try:
                self.commit("/shared", shared + 1, writer, base=base)
            except Refused as refusal:
                if refusal.status != 409:
                    raise
                self.count("stale commits refused")

    def keep_reading(self, _):
        while not self.ending.wait(self.pause / 10):
            with self.lock:
                newest = max(self.acknowledged)
                directory, count, _ = self.acknowledged[newest]
            revision, seen = self.read(directory)
            assert revision >= newest and seen >= count, f"revision {newest} was acknowledged, and is not seen"
            self.count("reads")

    @contextlib.contextmanager
    def running(self):
        self.commit("/shared", 0, 0)
        with ThreadPoolExecutor(WRITERS + READERS) as pool:
            self.clients = [pool.submit(self.keep_writing, number) for number in range(WRITERS)]
            self.clients += [pool.submit(self.keep_reading, number) for number in range(READERS)]
            try:
                yield
            except BaseException:
                self.failed = True
                raise
            finally:
                self.ending.set()
        for client in self.clients:
            client.result()

    def wait_until(self, is_done, what):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            for client in self.clients:
                if client.done():
                    client.result()
            assert time.monotonic() < deadline, f"waited in vain for {what}"
            time.sleep(0.01)

    def wait_for_commits(self, count):
        wanted = len(self.acknowledged) + count
        self.wait_until(lambda: len(self.acknowledged) >= wanted, "commits")

    def wait_until_mid_commit(self):
        """Returns the daemon that is likely to be in the middle of one."""
        self.sending.clear()
        assert self.sending.wait(PATIENCE)
        url = self.latest_url
        time.sleep(random.uniform(0, 0.008))
        return next((daemon for daemon in self.daemons if daemon.url == url), self.daemons[0])

    def check_acknowledgements(self):
        messages, page = {}, {"next": 1 << 62}
        while "next" in page:
            page = self.insist(lambda client: client.get("history", limit=1000, before=page["next"]))
            messages.update((commit["revision"], commit["message"]) for commit in page["commits"])
        assert messages == {revision: name for revision, (_, _, name) in self.acknowledged.items()}
        last = {}
        for revision, (directory, count, _) in sorted(self.acknowledged.items()):
            assert self.read(directory, revision=revision) == (revision, count)
            assert count == last.get(directory, count - 1) + 1, f"an update was lost in revision {revision}"
            last[directory] = count
        audited = self.insist(lambda client: client.get("audit", action="commit", limit=10_000))["events"]
        assert sorted(event["revision"] for event in audited) == sorted(self.acknowledged)[-10_000:]


@contextlib.contextmanager
def no_room(disk):
    ballast = Path(disk, "ballast")
    with open(ballast, "wb", buffering=0) as file, contextlib.suppress(OSError):
        while True:
            file.write(bytes(1 << 20))
    yield
    ballast.unlink()


@contextlib.contextmanager
def no_growth(process, account):
    """Where no file system can be mounted: a limit on the size of files, for a process and its children."""
    def limit(size):
        for pid in [process.pid, *subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout.split()]:
            subprocess.run(["prlimit", f"--pid={int(pid)}", f"--fsize={size}:"], capture_output=True, **account)

    limit(4096)
    yield
    if process.poll() is None:
        limit("unlimited")


def fill_disk(trial, server, disk):
    is_sqlite = isinstance(server, databases.Sqlite)
    writer = (trial.daemons[0].process, {}) if is_sqlite else (server.process, server.account)
    refused = trial.counts["answers of 503"]
    trial.padding = 300_000
    with no_room(disk) if disk else no_growth(*writer):
        trial.wait_until(lambda: trial.counts["answers of 503"] >= refused + 3 * WRITERS, "the disk to be full")
        trial.padding = 0
    trial.counts["answers of 503 on the full disk"] = trial.counts["answers of 503"] - refused
    if not is_sqlite:
        # A database may give up when it cannot write its log, at once or a little later.
        server.stop()
        server.launch()


def require_success(daemon, *words):
    done = daemon.command(*words)
    assert done.returncode == 0, f"{words[0]}: {done.stdout}{done.stderr}"
    return done.stderr


def endure(options):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="samovar-endure-")))
        server = stack.enter_context(databases.start(options.database, options.disk))
        url, key = server.fresh(), ["--key-file", folder / "key"]
        daemons = [stack.enter_context(Daemon(url, *key)) for _ in range(1 if options.database == "sqlite" else 2)]
        trial = Trial(daemons, options.pause)
        with trial.running():
            trial.wait_for_commits(2 * WRITERS)
            require_success(daemons[0], "backup", folder / "backup")
            require_success(daemons[0], "rotate-key")
            for _ in range(options.kills):
                trial.wait_for_commits(WRITERS)
                victim = trial.wait_until_mid_commit()
                victim.stop(signal.SIGKILL)
                victim.start()
                trial.count("daemons killed")
            if options.database != "sqlite":
                trial.wait_until_mid_commit()
                server.stop()
                server.launch()
                trial.count("database crashes")
            trial.wait_for_commits(WRITERS)
            fill_disk(trial, server, options.disk)
            trial.wait_for_commits(2 * WRITERS)
        trial.check_acknowledgements()
        verdict = require_success(daemons[0], "verify")
        copy = Daemon(None, *key)
        with copy.scratch:
            require_success(copy, "restore", folder / "backup")
            require_success(copy, "verify")
    print(f"{options.database}: {len(trial.acknowledged)} commits acknowledged, and none lost; the full disk was",
          "a tmpfs" if options.disk else "a limit on file size")
    for what, count in sorted(trial.counts.items()):
        print(f"{count:8} {what}")
    print(verdict, end="")


def run_on_own_disk():
    """Runs this script again with a small tmpfs that only it sees. Returns None if the system does not allow that."""
    script = 'mount -t tmpfs -o size=400m tmpfs "$0" && exec unshare --map-user=1000 --map-group=1000 "$@"'
    with tempfile.TemporaryDirectory(prefix="samovar-disk-") as disk:
        enter = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
        if subprocess.run([*enter, "true"], capture_output=True).returncode != 0:
            return None
        with subprocess.Popen([*enter, sys.executable, *sys.argv, "--disk", disk]) as inner:
            signal.signal(signal.SIGTERM, lambda *_: inner.terminate())
            return inner.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=databases.KINDS)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0.6, help="the longest that a client rests, in seconds")
    parser.add_argument("--file-limit", action="store_true", help="mount no tmpfs, and limit the size of files instead")
    parser.add_argument("--disk", help=argparse.SUPPRESS)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    status = None if options.disk or options.file_limit else run_on_own_disk()
    if status is None:
        endure(options)
    return status


if __name__ == "__main__":
    sys.exit(main())
