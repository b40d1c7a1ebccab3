"""One module per command, each with ``run(call, progress)``: it prints, and returns the JSON."""

COMMANDS = {
    "tune": "tune a segmenter and test it on unseen images (the default)",
    "check": "check data and segmenter, write a preview, estimate the time",
    "evaluate": "score one setting on every image",
    "score": "score label files against their truth",
    "select": "apply the parameter-count rule again to a logged run",
    "compare": "say which of two logged runs is better",
    "report": "write an HTML page on all of a dataset's runs",
    "apply": "segment new images with a run's recommended setting",
    "match": "evaluate scene matchers, and predict when they fail",
    "ui": "browse the runs in the MLflow UI",
}


def config_name(command: str) -> str:
    return "config" if command == "tune" else command
