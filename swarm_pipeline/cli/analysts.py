from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.output import print_rows, say


@app.command()
def analysts(day: options.Day = None, book: options.BookName = None, as_json: options.Json = False) -> None:
    """List the analysts and, once a book has run, their leaderboard."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.report.leaderboard import leaderboard
    from swarm_pipeline.store.books import book_to_show

    home = Home.open()
    shown = book_to_show(home, book)
    rows = leaderboard(home, shown, day)
    if as_json:
        print_rows(rows, as_json=True)
        return
    print_rows(rows[["analyst", "reads", "in_roster", "style"]].sort_values("analyst"), title="Analysts")
    ranked = rows[rows.coverage > 0]
    if shown and len(ranked):
        title = f"Leaderboard of {shown.name} on {ranked.date.max():%Y-%m-%d}"
        print_rows(ranked.drop(columns=["reads", "in_roster", "style", "date"]).round(2), title=title)
        say(f"{len(ranked)} analysts spoke, with {ranked.voice.sum():.1f} independent voices.")
