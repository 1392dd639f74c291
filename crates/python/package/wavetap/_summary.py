"""What a notebook shows of a capture or a dispatch."""

from html import escape

from .results import Explanation, Origin

# Each costs a decoding.
MOST_ROWS = 10

_HEADINGS = ["Dispatch", "Kernel", "Verdict", "Waves traced", "First finding"]


def html(origins: list[Origin], shown: list[Explanation]) -> str:
    """The report of a lone dispatch, or a row for each of the first of many."""
    if not origins:
        return "<p>The capture has no traces.</p>"
    if len(origins) == 1:
        return f"<pre>{escape(str(shown[0]))}</pre>"
    rows = [_row("td", _cells(*pair)) for pair in zip(origins, shown, strict=False)]
    table = f"<table>{_row('th', _HEADINGS)}{''.join(rows)}</table>"
    more = len(origins) - len(shown)
    return f"{table}<p>and {more:,} more</p>" if more else table


def _cells(origin: Origin, explanation: Explanation) -> list[str]:
    verdict = explanation.verdict
    return [
        str(origin),
        explanation.kernel or "",
        "; ".join(doubt.message for doubt in verdict.doubts) or "clean",
        f"{verdict.waves_traced:,} of {verdict.waves_seen:,}",
        explanation.findings[0].title if explanation.findings else "",
    ]


def _row(tag: str, cells: list[str]) -> str:
    # Jupyter would typeset what lies between two dollar signs.
    start = f'<{tag} class="tex2jax_ignore" style="text-align: left">'
    return f"<tr>{''.join(f'{start}{escape(cell)}</{tag}>' for cell in cells)}</tr>"
