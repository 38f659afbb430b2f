from importlib.resources import files

from swarm_pipeline.cli import app
from swarm_pipeline.cli.output import say

_FILES = {"swarm.toml": ("swarm.toml", 0o644), ".env": ("env", 0o600), ".gitignore": ("gitignore", 0o644)}


@app.command()
def init() -> None:
    """Write a commented home, with a starter list of liquid stocks. Existing files are kept."""
    from swarm_pipeline.core.home import home_folder

    folder = home_folder()
    folder.mkdir(parents=True, exist_ok=True)
    for name, (template, mode) in _FILES.items():
        if (file := folder / name).exists() and file.stat().st_size:  # a full disk leaves an empty one
            say(f"Kept {file}")
        else:
            file.touch(mode)
            file.chmod(mode)
            file.write_bytes(files(__package__).joinpath("starter", template).read_bytes())
            say(f"Wrote {file}")
    say("Next: put your email address in .env as SEC_USER_AGENT, then try `swarm doctor` and `swarm run`.")
