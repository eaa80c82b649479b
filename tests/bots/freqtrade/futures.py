import recipe  # noqa: F401
from freqtrade.main import main

configs = [part for name in ("config", "futures", "pitside") for part in ("--config", f"{name}.json")]
main(["trade", *configs, "--db-url", "sqlite:///pitside.sqlite"])
