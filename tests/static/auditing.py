from pathlib import Path

from tests.support import require

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


def audit(page, scope):
    """The page fits its window, and axe finds no fault in that part of it."""
    require(AXE.exists(), "axe-core (npm ci)")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    violations = page.evaluate("async scope => (await axe.run(scope)).violations", scope)
    assert not [(fault["id"], fault["nodes"][0]["html"]) for fault in violations]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
