"""Units as a list for the terminal."""

from scrapy_biu.units.unit import Unit

_KIND_WIDTH = len("list_item 1")


def listing(units: list[Unit], url: str, main_only: bool) -> str:
    """A line for each unit: its position, a star if it is main content, its kind and its text."""
    width = len(str(len(units)))
    labelled = any(unit["main"] is not None for unit in units)
    main = f", {sum(unit['main'] is True for unit in units)} of them main (*)" if labelled else ""
    lines = [f"{url}: {len(units)} unit{'s' * (len(units) != 1)}{main}"]
    for position, unit in enumerate(units):
        if main_only and not unit["main"]:
            continue
        star = (" *" if unit["main"] else "  ") if labelled else ""
        kind = f"{unit['kind']} {unit['level'] or ''}"
        lead = f"{position:>{width}}{star} {kind:<{_KIND_WIDTH}}  "
        text = unit["text"].replace("\n", "\n" + " " * len(lead))
        lines.append(f"{lead}{unit['marker']} {text}" if unit["marker"] else lead + text)
    return "\n".join(lines) + "\n\n"
