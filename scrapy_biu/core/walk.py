"""One pass over the page that cuts its text into lines."""

from scrapy_biu.core import tags
from scrapy_biu.core.lines import Owner, Piece, Place, Reading
from scrapy_biu.core.repair import Element
from scrapy_biu.core.text import restyled_code
from scrapy_biu.core.verdicts import Flow, Verdict, Verdicts

# An open element and its verdict, with the state around it.
_Frame = tuple[Element, Verdict, Flow, str | None, Place, Owner, str, dict[str, int]]


def walk(page: Element, verdicts: Verdicts, with_paths: bool = True) -> Reading:
    # This loop is where a page's time goes, so it is one function with its state in locals.
    reading = Reading()
    end_line, singled_out = reading.end_line, verdicts.singled_out
    pieces: list[Piece] = []
    stack: list[_Frame] = []
    flow, href, place, path = verdicts.start, None, Place(), ""
    owner: Owner = (page, "html", path, place)
    siblings: dict[str, int] = {}  # so far, by name: lxml's own paths take quadratic time
    element: Element | None = page

    while True:
        if element is None:  # the end of an element
            inner_owner = owner
            element, verdict, flow, href, place, owner, path, siblings = stack.pop()
            if pieces:
                if verdict.ends_line:
                    end_line(pieces, inner_owner)
                elif verdict.breaks:
                    _end_code_row(pieces, place)
            if not stack:
                return reading
            text, element = element.tail, element.getnext()
        elif type(tag := element.tag) is not str:  # a comment
            text, element = element.tail, element.getnext()
        else:
            known = flow.known.get(tag)
            if (
                known is None
                or element in singled_out
                or element.get(b"style")  # lxml would encode a str
                or element.get(b"hidden") is not None
            ):
                verdict = verdicts.of(element, tag, flow)
            else:
                verdict = known
            if pieces:
                if verdict.ends_line:
                    end_line(pieces, owner)
                elif verdict.breaks:
                    _end_code_row(pieces, place, always=tag == "br")
            name = verdict.name_test
            siblings[name] = position = siblings.get(name, 0) + 1
            child = element[0] if len(element) else None
            if child is None and verdict.transparent:  # a third of all, so it has a short cut
                if (text := element.text) and (pieces or not text.isspace()):
                    pieces.append((text, element.get("href", href) if tag == "a" else href, place))
                text, element = element.tail, element.getnext()
            elif verdict.read:
                stack.append((element, verdict, flow, href, place, owner, path, siblings))
                flow = verdict.flow
                if verdict.structural:
                    reading.structures.append((tag, element, place))
                    place = place.inside(element, tag, flow.inherited.code)
                elif tag == "a":
                    href = element.get("href", href)
                owns = verdict.breaks and verdict.ends_line
                if with_paths and (owns or child is not None):
                    path = f"{path}/{name}[{position}]"
                if owns:
                    owner = element, tag, path, place
                text, element, siblings = element.text, child, {}
            else:
                if tag == "title" and verdict.action != "drop":
                    reading.add_title(element, f"{path}/title[{position}]")
                elif tag != "br":
                    _pass_over(element, tag, verdict, place, reading)
                if not stack:
                    return reading
                text, element = element.tail, element.getnext()

        if not text:
            continue
        if flow.plain:
            if pieces or not text.isspace():
                pieces.append((text, href, place))
        elif flow.muted_by:
            if not text.isspace():
                reading.omissions.append((len(reading.lines), flow.muted_by, stack[-1][0], text))
        elif flow.inherited.code:
            if text := restyled_code(text, flow.inherited.white_space):
                pieces.append((text, href, place))
        else:  # its newlines are line breaks
            for number, row in enumerate(text.split("\n")):
                if number:
                    end_line(pieces, owner)
                pieces.append((row, href, place))


def _end_code_row(pieces: list[Piece], place: Place, always: bool = False) -> None:
    if always or not pieces[-1][0].endswith("\n"):
        pieces.append(("\n", None, place))


def _pass_over(
    element: Element, tag: str, verdict: Verdict, place: Place, reading: Reading
) -> None:
    if verdict.breaks and tag in tags.STRUCTURAL:  # readers see it, so it takes its number
        reading.structures.append((tag, element, place))
    reading.omissions.append((len(reading.lines), verdict.rule, element, None))
