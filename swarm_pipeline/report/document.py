"""`report.html`: an evaluation as one file that needs nothing else."""

from pathlib import Path

from swarm_pipeline.core.files import replacing
from swarm_pipeline.report.labels import labels_of_result
from swarm_pipeline.report.rendering import STATIC, plotly_script, render
from swarm_pipeline.report.results import results
from swarm_pipeline.research.evaluation.summary import Evaluation

FILE_NAME = "report.html"


def write_report(evaluation: Evaluation, folder: Path) -> Path:
    """The scripts go last, so that the verdict shows before megabytes of them have been read."""
    style = (STATIC / "style.css").read_text(encoding="utf-8")
    page = render("report.html", labels=labels_of_result(evaluation.summary), style=style, **results(evaluation))
    with replacing(folder / FILE_NAME) as draft, draft.open("wb") as file:
        file.write(page.encode())
        for script in (plotly_script(), STATIC / "charts.js"):
            file.writelines([b"<script>", script.read_bytes(), b"</script>\n"])
    return folder / FILE_NAME
