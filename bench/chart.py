#!/usr/bin/env python3
"""Draw docs/speed.svg from the first table in docs/speed.md."""
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
LEFT, UNIT, ROW = 130, 64, 28

table = next(block for block in (DOCS / "speed.md").read_text().split("\n\n") if block.startswith("|"))
rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()[2:]]
shapes = ['<text x="10" y="20">Times as fast as the fastest peer, on the slower seed. The line marks the goal.</text>']
for index, (job, *_, first, second, goal) in enumerate(rows):
    ratio, y = min(float(first), float(second)), 36 + ROW * index
    end, mark = LEFT + UNIT * ratio, LEFT + UNIT * float(goal)
    shapes += [f'<text x="10" y="{y + 14}">{job}</text>',
               f'<rect x="{LEFT}" y="{y}" width="{end - LEFT:.0f}" height="18" fill="{"#3b82c4" if ratio >= float(goal) else "#d08a2e"}"/>',
               f'<path d="M{mark:.0f} {y - 3}v24" stroke="#222" stroke-width="2"/>',
               f'<text x="{max(end, mark) + 8:.0f}" y="{y + 14}">{ratio:.1f}</text>']
(DOCS / "speed.svg").write_text(
    f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{44 + ROW * len(rows)}" font-family="sans-serif" font-size="13">\n'
    '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(shapes) + "\n</svg>\n")
