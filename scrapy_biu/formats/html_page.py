"""The frame of the inspector and of the report: one HTML file that runs and loads nothing."""

from importlib.resources import files

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
CLOSING = "</body></html>\n"


def page_start(title: str, sheet: str) -> str:
    """All up to the body's content. `sheet` is the path of a style sheet in this package."""
    paths = ("formats/html_page.css", sheet)
    css = "".join((files("scrapy_biu") / path).read_text("utf-8") for path in paths)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>{title}</title><style>{css}</style></head>\n<body>\n"
    )
