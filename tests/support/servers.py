"""Servers on loopback, for the network steps and entries. Each is a context manager with a `port`.

    with SmtpSink() as smtp:                 # or SmtpSink(Certificate(folder).context, login=("ana", "pw"))
        ...                                  # smtp.mails[0].message is an email.message.EmailMessage
    with HttpServer(lambda request: (200, {}, b"hello")) as web:
        ...                                  # web.url, web.requests
"""
import base64
import contextlib
import email
import email.policy
import http.server
import os
import pwd
import select
import socket
import socketserver
import ssl
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

USER, PASSWORD = "etl", "s3cret-pw"


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Certificate:
    """A self-signed one for 127.0.0.1. `file` is what a client must trust."""

    def __init__(self, folder, name="server"):
        self.file, self.key = f"{folder}/{name}.pem", f"{folder}/{name}.key"
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2",
            "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", self.key, "-out", self.file)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(self.file, self.key)


class Server(socketserver.ThreadingTCPServer):
    """Calls `serve` with each connection, in a thread of its own. By itself, it accepts and says nothing."""
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.connections, self.connected = self.server_address[1], 0, threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        self.connections += 1
        self.connected.set()
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            self.serve(request)

    def serve(self, connection):
        while connection.recv(4096):
            pass


class HttpServer(Server):
    """`answer(request)` returns a status, headers and a body, or None to hang up. The body may yield its pieces."""

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
            self.server.requests.append(request)
            answer = self.server.answer(request)
            self.close_connection = answer is None or not isinstance(answer[2], bytes)
            if answer is None:
                return
            status, headers, body = answer
            self.send_response_only(status)
            for name, value in headers.items() if isinstance(headers, dict) else headers:
                self.send_header(name, value)
            if isinstance(body, bytes):
                self.send_header("Content-Length", str(len(body)))
                body = [] if self.command == "HEAD" else [body]
            self.end_headers()
            for piece in body:
                self.wfile.write(piece)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = respond

    def __init__(self, answer=lambda request: (200, {}, b"ok"), tls=None):
        self.answer, self.tls, self.requests = answer, tls, []
        super().__init__()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def serve(self, connection):
        with self.tls.wrap_socket(connection, server_side=True) if self.tls else connection as stream:
            self.Handler(stream, None, self)


class SmtpSink(Server):
    """With `tls` it offers STARTTLS or, if `implicit`, starts with it. It refuses recipients who are called nobody."""

    def __init__(self, tls=None, implicit=False, login=None):
        self.tls, self.implicit, self.login, self.mails, self.commands = tls, implicit, login, [], []
        super().__init__()

    def serve(self, connection):
        if self.implicit or self.converse(connection, "220 sink"):
            with self.tls.wrap_socket(connection, server_side=True) as secure:
                self.converse(secure, "220 sink" if self.implicit else None)

    def converse(self, connection, greeting):
        """True if the client asks for TLS."""
        def say(*lines):
            connection.sendall("".join(f"{line}\r\n" for line in lines).encode())

        secure, admitted, mail = isinstance(connection, ssl.SSLSocket), not self.login, None
        if greeting:
            say(greeting)
        with connection.makefile("rb") as lines:
            for line in lines:
                self.commands.append(command := line.decode().strip())
                verb, address = command.split(" ")[0].upper(), command.partition("<")[2].partition(">")[0]
                if verb == "EHLO":
                    say("250-sink", *["250-STARTTLS"] * bool(self.tls and not secure), "250 AUTH PLAIN")
                elif verb == "STARTTLS":
                    say("220 go ahead")
                    return True
                elif verb == "AUTH":
                    say("334 ")
                    admitted = tuple(base64.b64decode(next(lines)).decode().split("\0")[1:]) == self.login
                    say("235 welcome" if admitted else "535 wrong login")
                elif verb == "MAIL":
                    mail = SimpleNamespace(sender=address, recipients=[], secure=secure)
                    say("250 ok" if admitted else "530 log in first")
                elif verb == "RCPT":
                    mail.recipients.append(address)
                    say(f"550 {address} is unknown" if address.startswith("nobody@") else "250 ok")
                elif verb == "DATA":
                    say("354 go ahead")
                    mail.raw = b"".join(each.removeprefix(b".") for each in iter(lines.__next__, b".\r\n"))
                    mail.message = email.message_from_bytes(mail.raw, policy=email.policy.default)
                    self.mails.append(mail)
                    say("250 kept")
                else:
                    say("221 bye" if verb == "QUIT" else "500 what?")
        return False


class Tunnel(Server):
    """A SOCKS 5 or HTTP CONNECT proxy that wants a login, and reaches only loopback. `logins` are those it was given."""

    def __init__(self):
        self.logins = []
        super().__init__()

    def serve(self, connection):
        opening = connection.recv(4096)
        if opening[0] == 5:
            connection.sendall(b"\5\2")
            login = connection.recv(4096)
            self.logins.append(f"{login[2:2 + login[1]].decode()}:{login[3 + login[1]:].decode()}")
            connection.sendall(b"\1\0")
            port, accepted = int.from_bytes(connection.recv(4096)[-2:], "big"), b"\5\0\0\1" + bytes(6)
        else:
            self.logins.append(base64.b64decode(opening.partition(b"Basic ")[2].split()[0]).decode())
            port, accepted = int(opening.split()[1].rpartition(b":")[2]), b"HTTP/1.1 200 OK\r\n\r\n"
        with socket.create_connection(("127.0.0.1", port)) as far:
            connection.sendall(accepted)
            while data := (source := select.select([connection, far], [], [])[0][0]).recv(65536):
                (far if source is connection else connection).sendall(data)


class SftpServer(Server):
    """OpenSSH, never as root, with one made-up user whose folder is `home`. `known_host` is its line for known_hosts,
    `key` is a private key with the passphrase PASSWORD, and `options` are sftp-server's."""

    def __init__(self, options=""):
        self.scratch = tempfile.TemporaryDirectory(prefix="samovar-sftp-")
        self.top = top = Path(self.scratch.name)
        self.home, self.key = top / "home", top / "user_key"
        self.home.mkdir()
        self.account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        for name, kind, passphrase in ("ed25519", "ed25519", ""), ("ecdsa", "ecdsa", ""), ("user_key", "ed25519", PASSWORD):
            run("ssh-keygen", "-q", "-a", "1", "-t", kind, "-N", passphrase, "-f", top / name)
        hashed = run("openssl", "passwd", "-6", PASSWORD).strip()
        (top / "passwd").write_text(f"{USER}:{hashed}:{self.account.pw_uid}:{self.account.pw_gid}::{self.home}:/bin/sh\n")
        (top / "group").write_text(f"{USER}:x:{self.account.pw_gid}:\n")
        (top / "config").write_text(f"HostKey {top}/ed25519\nHostKey {top}/ecdsa\nAuthorizedKeysFile {self.key}.pub\n"
                                    f"StrictModes no\nUsePAM no\nDisableForwarding yes\nSubsystem sftp internal-sftp\n"
                                    f"ForceCommand internal-sftp {options}\n")
        super().__init__()
        self.known_host = f"[127.0.0.1]:{self.port} {(top / 'ed25519.pub').read_text()}"

    def __exit__(self, *failure):
        super().__exit__(*failure)
        self.scratch.cleanup()

    def serve(self, connection):
        for path in [self.top, *self.top.rglob("*")]:
            os.lchown(path, self.account.pw_uid, self.account.pw_gid)
        users = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_PASSWD": f"{self.top}/passwd",
                 "NSS_WRAPPER_GROUP": f"{self.top}/group"}
        as_nobody = {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
        subprocess.run(["/usr/sbin/sshd", "-i", "-f", self.top / "config", "-E", self.top / "log"],
                       stdin=connection, stdout=connection, env=users, **as_nobody)


class FtpServer:
    """pyftpdlib, serving `home`. With a Certificate it insists on AUTH TLS. Of a file called `broken` it sends half,
    and it takes what follows `alias ` in a file's name, with slashes for `|`, as the name to list."""

    def __init__(self, home, certificate=None, user=USER, password=PASSWORD):
        # Debian's packages are for Debian's Python, which need not be the one in PATH.
        self.process = subprocess.Popen(["/usr/bin/python3", "-B", __file__, home, user, password,
                                         *([certificate.file, certificate.key] if certificate else [])],
                                        stdout=subprocess.PIPE)
        self.port = int(self.process.stdout.readline())

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.communicate()


def serve_ftp(home, user, password, certificate=None, key=None):
    import logging
    from pyftpdlib import authorizers, filesystems, handlers, servers

    class Files(filesystems.AbstractedFS):
        def getsize(self, path):
            return super().getsize(path) * (2 if path.endswith("broken") else 1)

        def get_user_by_uid(self, number):
            # As vsftpd does, which makes the owner and the size look much like a date.
            return 0

        get_group_by_gid = get_user_by_uid

        def listdir(self, path):
            names = super().listdir(path)
            return names + [name.removeprefix("alias ").replace("|", "/") for name in names if name.startswith("alias ")]

    class Data(handlers.TLS_DTPHandler):
        def readable(self):
            # Otherwise it hangs up on a client whose handshake comes before its command.
            return self._ssl_accepting or super().readable()

    class Handler(handlers.TLS_FTPHandler if certificate else handlers.FTPHandler):
        authorizer, abstracted_fs, auth_failed_timeout = authorizers.DummyAuthorizer(), Files, 0.001
        certfile, keyfile, tls_control_required, tls_data_required = certificate, key, True, True
        dtp_handler = Data if certificate else handlers.DTPHandler

    logging.basicConfig(level=logging.ERROR)
    Handler.authorizer.add_user(user, password, home, perm="elradfmw")
    server = servers.FTPServer(("127.0.0.1", 0), Handler)
    print(server.address[1], flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve_ftp(*sys.argv[1:])
