"""A bar chart of speed-ups, on a logarithmic scale, as SVG."""

import math
from xml.sax.saxutils import escape

LABELS, DECADE, ROW, MARGIN = 300, 130, 20, 30


def chart(bars: list[tuple[str, float]]) -> str:
    decades = max(1, math.ceil(math.log10(max(ratio for _, ratio in bars))))
    width, height = LABELS + decades * DECADE + 2 * MARGIN, len(bars) * ROW + 2 * MARGIN
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
             f'font-size="12"><rect width="{width}" height="{height}" fill="white"/>',
             f'<text x="{LABELS}" y="18" font-weight="bold">Times as fast as the peer (geometric mean)</text>']
    for decade in range(decades + 1):
        x = LABELS + decade * DECADE
        parts.append(f'<path d="M{x} {MARGIN}V{height - MARGIN}" stroke="#ccc"/>'
                     f'<text x="{x}" y="{height - 12}" text-anchor="middle">{10 ** decade}x</text>')
    for index, (label, ratio) in enumerate(bars):
        y, length = MARGIN + index * ROW, max(0, round(math.log10(ratio) * DECADE))
        parts.append(f'<text x="{LABELS - 8}" y="{y + 14}" text-anchor="end">{escape(label)}</text>'
                     f'<rect x="{LABELS}" y="{y + 3}" width="{length}" height="14" fill="#3572a5"/>'
                     f'<text x="{LABELS + length + 5}" y="{y + 14}">{ratio:.0f}x</text>')
    return "\n".join([*parts, "</svg>\n"])
