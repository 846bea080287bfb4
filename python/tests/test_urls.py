import ctypes
import http.server
import os
import subprocess
import sys
import threading

import pytest

import rhumb
from rhumb._library import library


class Table(http.server.BaseHTTPRequestHandler):
    """Answers with a table that holds the path asked for."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"path,n\n{self.path.partition('?')[0]},1\n".encode())


@pytest.fixture
def server():
    with http.server.HTTPServer(("127.0.0.1", 0), Table) as running:
        threading.Thread(target=running.serve_forever).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_python_opens_urls_and_c_only_if_it_asks(server):
    sql = f"SELECT path FROM '{server}/a.csv'"
    assert rhumb.query(sql).to_pydict() == {"path": ["/a.csv"]}
    handle, stream = ctypes.c_uint64(), (ctypes.c_void_p * 5)()
    library().call("rhumb_open_query", sql.encode(), ctypes.byref(handle))
    with pytest.raises(rhumb.Error, match="does not open URLs"):
        library().call("rhumb_query_run", handle, stream)
    library().call("rhumb_close", handle)


def test_aws_variables_may_be_set_after_the_first_query(server, tmp_path):
    script = f"""
import os, rhumb
print(rhumb.query("SELECT path FROM 's3://bucket/a.csv'")[0][0])
os.environ["AWS_ENDPOINT_URL"] = "{server}/second"
print(rhumb.query("SELECT path FROM 's3://bucket/a.csv'")[0][0])
"""
    settings = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")} | {
        "AWS_ENDPOINT_URL": f"{server}/first",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_NO_SIGN_REQUEST": "yes",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
    }
    printed = subprocess.check_output([sys.executable, "-c", script], env=settings, text=True)
    assert printed.split() == ["/first/bucket/a.csv", "/second/bucket/a.csv"]
