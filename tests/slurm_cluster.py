"""A real Slurm on 127.0.0.1, from Debian's slurmctld, slurmd, slurm-client and munge."""

import getpass
import os
import secrets
import socket
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from unittest import mock

from tests.commands import wait_until

# A job in `urgent` pre-empts those in `main`, which are requeued, and in `spare`, which are not.
CONFIG = """\
ClusterName=tests
SlurmctldHost={node}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={home}/munge.socket,cred_expire=5
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={home}
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=10
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
KillWait=2
GresTypes=gpu
NodeName={node} NodeAddr=127.0.0.1 CPUs=4 RealMemory=1000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
PartitionName=spare Nodes=ALL PreemptMode=CANCEL
PartitionName=urgent Nodes=ALL PriorityTier=2
"""


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def free_ports():
    with closing(socket.socket()) as first, closing(socket.socket()) as second:
        for each in (first, second):
            each.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


@contextmanager
def slurm_cluster():
    """Start it, and point Slurm's programs at it. Its two GPUs are devices that do nothing."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        node = socket.gethostname().partition(".")[0]
        text = CONFIG.format(home=home, node=node, ports=free_ports(), user=getpass.getuser())
        (home / "slurm.conf").write_text(text)
        (home / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        (home / "spool").mkdir()
        (home / "key").touch(0o600)
        (home / "key").write_bytes(secrets.token_bytes(128))
        stack.enter_context(mock.patch.dict(os.environ, SLURM_CONF=str(home / "slurm.conf")))

        def serve(program, *options):
            daemon = stack.enter_context(subprocess.Popen([f"/usr/sbin/{program}", *options]))
            stack.callback(daemon.terminate)

        files = {
            "key-file": "key",
            "socket": "munge.socket",
            "pid-file": "pid",
            "seed-file": "seed",
        }
        serve("munged", "-F", "-f", *(f"--{key}={home / name}" for key, name in files.items()))
        wait_until((home / "munge.socket").exists)
        serve("slurmctld", "-D")
        serve("slurmd", "-D")
        wait_until(lambda: "idle" in slurm("sinfo", "--noheader", "-o", "%T").split())
        try:
            yield
        finally:
            slurm("scancel", "--me")
            wait_until(lambda: not slurm("squeue", "--noheader"))
