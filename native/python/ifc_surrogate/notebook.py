"""The live element, in a frame that needs no network and no kernel."""

import base64
import gzip
import html
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).with_name("report.html")


@dataclass(frozen=True)
class LiveView:
    """A notebook shows it as sliders and a plot."""

    packed: bytes
    quantities: Sequence[str]
    height: int

    def __repr__(self) -> str:
        return "<a live view of a model, for a notebook>"

    def _repr_html_(self) -> str:
        if not PAGE.exists():
            return "<p>No live view: this package was built without Emscripten and npm.</p>"
        payload = {
            "title": "Prediction",
            "bare": True,
            "quantities": list(self.quantities),
            "model": base64.b64encode(gzip.compress(self.packed, 6)).decode(),
        }
        # Without a "<", no name can end the script element that holds the payload.
        text = json.dumps(payload).replace("<", "\\u003c")
        page = PAGE.read_text(encoding="utf-8").replace("__IFC_REPORT__", text)
        style = f"width: 100%; height: {self.height:d}px; border: 0"
        frame = f'sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"'
        return f"<iframe {frame}></iframe>"
