"""A real Slurm cluster of one node. It has no authentication, so it lives in a network namespace of its own."""

import os
import shutil
from dataclasses import replace

import pytest

from harness.network import Network
from harness.processes import Argument, Machine, wait_until

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=8 RealMemory=16000
PartitionName=all Nodes=node Default=YES
"""


class Slurm:
    def __init__(self, machine: Machine) -> None:
        Network.require(machine)
        # A user namespace will not do, since the daemons set their groups.
        if os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch"])):
            pytest.skip("Slurm needs root, and Debian's slurmctld, slurmd and slurm-client")
        folder = machine.folder / "slurm"
        folder.mkdir()
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        self._host = host = _in_namespaces(machine)
        self._environment: dict[str, Argument] = {"PATH": host.path_with_ecotone(), "SLURM_CONF": folder / "slurm.conf"}
        for daemon in (["slurmctld", "-D"], ["slurmd", "-D", "-N", "node"]):
            host.start(*daemon, environment=self._environment)
        wait_until("the node is idle", lambda: self._run("sinfo", "--noheader", "--format=%T") == "idle")

    def submit(self, *words: Argument) -> str:
        """Returns the job's id."""
        return self._run("sbatch", "--parsable", *words)

    def wait_for(self, job: str) -> list[str]:
        """Returns how each of its tasks has ended."""
        wait_until(f"job {job} has ended", lambda: not self._run("squeue", "--noheader", f"--jobs={job}"))
        return self._run("squeue", "--noheader", "--array", "--states=all", "--format=%T", f"--jobs={job}").split()

    def _run(self, *words: Argument) -> str:
        return self._host.run(*words, environment=self._environment).strip()


def _in_namespaces(machine: Machine) -> Machine:
    """With a PID namespace too, so that no job outlives the test."""
    # With no address but loopback's own, getaddrinfo resolves nothing for Slurm.
    script = "ip link set lo up && ip address add 10.0.0.1/32 dev lo && echo made && exec sleep infinity"
    holder = machine.start("unshare", "--net", "--pid", "--kill-child", "--mount-proc", "sh", "-c", script)
    wait_until("the namespaces are made", lambda: holder.stdout or not holder.running)
    assert holder.running, holder.stderr
    processes = f"--pid=/proc/{holder.pid}/ns/pid_for_children"
    return replace(machine, entry=["nsenter", f"--target={holder.pid}", "--net", "--mount", "--wd", processes])
