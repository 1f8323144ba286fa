#!/usr/bin/env python3
"""Time every feature of reclens, through the command and through the inspector, on made-up files.

    run.py FOLDER [shapes] [commands] [inspector] [--mb 10 100 1000] [--cold]

Inputs are written into FOLDER once. Each figure is the median of --runs, and memory is the most RssAnon
seen, which is what the process holds beside the map. Linux only.
"""
import argparse
import fcntl
import os
import pty
import select
import shlex
import shutil
import statistics
import struct
import subprocess
import tempfile
import termios
import threading
import time
from pathlib import Path

import shapes

# name: arguments. IN is the file with its layout, BARE the file alone, and OUT a fresh path.
COMMANDS = {
    "check": "check IN",
    "check, inferring": "check BARE",
    "check gzip": "check GZIP",
    "check piped": "check PIPE",
    "infer": "infer BARE",
    "profile": "profile IN",
    "totals": "profile IN --by name --sum amount",
    "diff": "diff BARE IN",
    "report": "report IN -o OUT.html",
    "sample": "sample IN -o OUT",
    "filter": "export IN --where 'amount > 9999' -o OUT",
    "search": "export IN --no-check --where \"@text ~ 'Invoice 97[0-6] *$'\" -o OUT",
    "split by status": "export IN --split status -o OUT",
    "mend": "export IN --mend pad,totals -o OUT",
    **{f"to {to}": f"export IN --split type --to {to} -o OUT" for to in "raw csv tsv jsonl parquet".split()},
    **{f"to {to}": f"export IN --to {to} -o OUT.{to}" for to in "json sqlite xlsx".split()},
}
# name: keys, pressed in turn as soon as the first screen is up, while the scan still runs.
KEYS = {
    "G": "G", "up": "k", "page up": "\x02", "g": "g", "down": "j", "page down": "\x06", "group": "}", "field": "\t", "hex": "H",
    "fold all": "Z", "folded page": "\x06", "unfold": "Z", "error": "e", "search": "/Invoice 976\r", "match": "n",
    "filter": "&amount > 9999\r", "filtered page": "\x06", "causes": "c", "back": "\x1b", "export": "x",
}


class Memory(threading.Thread):
    def __init__(self, pid):
        super().__init__(daemon=True)
        self.pid, self.most = pid, 0
        self.start()

    def run(self):
        try:
            while line := next((line for line in open(f"/proc/{self.pid}/status") if line.startswith("RssAnon")), None):
                self.most = max(self.most, int(line.split()[1]) / 1024)
                time.sleep(0.02)
        except OSError:
            pass


def evict(path):
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def command(args, text, data, layout):
    """Median seconds and most MiB."""
    packed = data.with_suffix(".gz")
    if "GZIP" in text and not packed.exists():
        subprocess.run(["gzip", "-1c", data], stdout=packed.open("wb"), check=True)
    subprocess.run(["wc", "-l", data], stdout=subprocess.DEVNULL, check=True)
    seconds, most = [], 0
    while len(seconds) < args.runs and sum(seconds) < 5:
        out = Path(tempfile.mkdtemp(dir=args.scratch))
        names = {"IN": [data, "-l", layout], "BARE": [data], "GZIP": [packed, "-l", layout], "PIPE": ["-", "-l", layout]}
        words = [part for word in shlex.split(text) for part in names.get(word, [word.replace("OUT", f"{out}/out")])]
        if args.cold:
            evict(data)
        start = time.perf_counter()
        feed = subprocess.Popen(["cat", data], stdout=subprocess.PIPE) if "PIPE" in text else None
        process = subprocess.Popen([args.bin, *words], stdin=feed and feed.stdout, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        memory = Memory(process.pid)
        complaint = process.communicate()[1]
        seconds.append(time.perf_counter() - start)
        most = max(most, memory.most)
        shutil.rmtree(out)
        if process.returncode not in (0, 1):
            raise SystemExit(f"reclens {text}: {complaint.decode()[-300:]}")
    return statistics.median(seconds), most


def inspector(args, data, layout):
    """Milliseconds to the first screen and to each key's frame, most MiB, and the share of a core used when idle."""
    terminal, child = pty.openpty()
    fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))

    def frame(patience=5):
        """Wait for the end of a frame, which is where the cursor is hidden or shown."""
        seen = b""
        while not any(end in seen for end in (b"\x1b[?25l", b"\x1b[?25h")) and select.select([terminal], [], [], patience)[0]:
            seen += os.read(terminal, 1 << 16)
        return seen

    def drain():
        while select.select([terminal], [], [], 0)[0]:
            os.read(terminal, 1 << 16)

    def ticks():
        return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]))

    if args.cold:
        evict(data)
    start = time.perf_counter()
    process = subprocess.Popen(["setsid", "--ctty", args.bin, data, *(["-l", layout] if layout else [])], stdin=child, stdout=child, stderr=child,
                               env={**os.environ, "TERM": "xterm-256color"})
    frame()
    times, memory = {"first screen": time.perf_counter() - start}, Memory(process.pid)
    for name, keys in KEYS.items():
        for key in keys:
            drain()
            start = time.perf_counter()
            os.write(terminal, key.encode())
            frame()
        times[name] = time.perf_counter() - start
    while frame(0.5):
        pass
    before = ticks()
    time.sleep(1)
    idle = (ticks() - before) / os.sysconf("SC_CLK_TCK")
    process.kill()
    process.wait()
    os.close(terminal)
    os.close(child)
    return {name: 1000 * seconds for name, seconds in times.items()}, memory.most, idle


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["shapes", "commands", "inspector"])
    parser.add_argument("--bin", default=shapes.PROJECT / "target" / "release" / "reclens")
    parser.add_argument("--mb", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--only", nargs="+", help="just the shapes or commands with these names")
    parser.add_argument("--shape", default="fixed", help="the shape that the commands run on")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cold", action="store_true", help="drop the input from the page cache before each run")
    parser.add_argument("--scratch", default="/dev/shm", help="where exports go")
    args = parser.parse_intermixed_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    def files(name):
        return [shapes.write(name, args.folder, mb * 10**6, args.seed) for mb in args.mb]

    def chosen(names):
        return [name for name in names if not args.only or name in args.only]

    def row(*cells):
        print("| " + " | ".join(cells) + " |", flush=True)

    sizes = [f"{mb} MB" for mb in args.mb]
    if "shapes" in args.parts:
        row("check", *sizes, "to plain", "MiB")
        per_byte = {}
        for name in chosen(shapes.SHAPES):
            results = [command(args, COMMANDS["check"], *pair) for pair in files(name)]
            per_byte[name], plain = results[-1][0] / files(name)[-1][0].stat().st_size, shapes.SHAPES[name][0]
            row(name, *(f"{seconds:.3f}" for seconds, _ in results), f"{per_byte[name] / per_byte[plain]:.1f}" if plain in per_byte else "", f"{results[-1][1]:.0f}")
    if "commands" in args.parts:
        row("command", *sizes, "MiB")
        for name in chosen(COMMANDS):
            results = [command(args, COMMANDS[name], *pair) for pair in files(args.shape)]
            row(name, *(f"{seconds:.3f}" for seconds, _ in results), f"{results[-1][1]:.0f}")
    if "inspector" in args.parts:
        row("inspector, ms", "size", "first screen", "G", "slowest other key", "MiB", "idle CPU")
        for name in chosen(["fixed", "no layout", "all-wrong", "csv", "utf-16", "500-columns", "nacha"]):
            for size, (data, layout) in zip(sizes, files(name.replace("no layout", "fixed"))):
                runs = [inspector(args, data, None if name == "no layout" else layout) for _ in range(args.runs)]
                times = {key: statistics.median(run[0][key] for run in runs) for key in runs[0][0]}
                first, last, slowest = times.pop("first screen"), times.pop("G"), max(times, key=times.get)
                row(name, size, f"{first:.0f}", f"{last:.0f}", f"{times[slowest]:.0f} ({slowest})", f"{max(run[1] for run in runs):.0f}", f"{max(run[2] for run in runs):.0%}")


if __name__ == "__main__":
    main()
