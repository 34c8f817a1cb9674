"""`torchrun` with every socket on the loopback interface.

Left alone, it listens on all of a machine's addresses. Here its agents meet in a file, and the workers in a store
whose socket is bound beforehand.
"""

import os
import socket
import subprocess
import sys
import tempfile

from torch.distributed import TCPStore

LOOPBACK = "127.0.0.1"


def torchrun(processes, *arguments):
    """Run Python with these arguments in so many processes."""
    listener = socket.create_server((LOOPBACK, 0))
    port = listener.getsockname()[1]
    store = TCPStore(LOOPBACK, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach())
    interface = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    environment = os.environ | {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1", "GLOO_SOCKET_IFNAME": interface}
    with tempfile.TemporaryDirectory() as folder:
        command = [
            *(sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}", f"--log-dir={folder}"),
            *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file", f"--rdzv-endpoint={folder}/rendezvous"),
            *(f"--local-addr={LOOPBACK}", "--no-python"),
            *("env", f"MASTER_ADDR={LOOPBACK}", f"MASTER_PORT={store.port}", "TORCHELASTIC_USE_AGENT_STORE=True"),
            *(sys.executable, *map(str, arguments)),
        ]
        subprocess.run(command, env=environment, check=True)
