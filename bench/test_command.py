"""The command as users meet it: its memory, and how soon Ctrl-C stops it."""

import signal
import subprocess
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "rewardsmith", "evolve"]


def peak_megabytes(folder, *arguments):
    """Follow the command's own high-water mark, which `ru_maxrss` would mix with this process's."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    peak = 0
    with subprocess.Popen([*COMMAND, *arguments], cwd=folder, **quiet) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
            time.sleep(0.002)
    assert process.returncode == 0
    return peak / 1024


def test_the_memory_of_a_smoke_run(benchmark, rate, tmp_path):
    peak = benchmark.pedantic(peak_megabytes, (tmp_path, "--preset", "smoke"), rounds=1)
    rate(peak, f"MB, in {benchmark.stats['min']:.1f} s with start-up and the report")
    assert peak < 150


def test_memory_does_not_grow_with_the_trainings(benchmark, rate, tmp_path):
    """Both budgets buy the most test seeds that any does; a verdict holds those in memory."""
    (tmp_path / "short.toml").write_text('population = 4\nskill = "novice"\n')
    small = peak_megabytes(tmp_path, "short.toml", "--budget", "20000")
    large = benchmark.pedantic(peak_megabytes, (tmp_path, "short.toml", "--budget", "100000"))
    rate(large, f"MB for 100,000 trainings, against {small:.0f} for 20,000")
    assert large < 1.25 * small


def test_ctrl_c(benchmark, rate, tmp_path):
    def stop():
        process.send_signal(signal.SIGINT)
        return process.wait()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # in case a shell left it ignored
    with subprocess.Popen(COMMAND, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        process.stderr.readline()  # the first line of progress
        assert benchmark.pedantic(stop) == 130
    rate(benchmark.stats["min"], "s to stop")
    assert benchmark.stats["min"] < 1
