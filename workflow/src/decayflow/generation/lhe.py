"""The little of the Les Houches format that we touch, handled as text."""

import re

EVENT = re.compile(r"<event\b.*?</event>\n?", flags=re.DOTALL)
INIT = re.compile(r"(<init\b[^>]*>\s*)(.*?)\n(.*?)(?=<|#)", flags=re.DOTALL)


def with_weight(event: str, weight: float) -> str:
    tag, particles, process, _, rest = event.split(maxsplit=4)
    return f"{tag}\n {particles} {process} {weight:.8e} {rest}"


def header_with_cross_section(header: str, sigma: float) -> str:
    """Declare one process, whose weights may have any size and either sign."""

    def replace(init: re.Match[str]) -> str:
        beams = " ".join(init[2].split()[:8])
        return f"{init[1]}{beams} -4 1\n{sigma:.8e} 0 {sigma:.8e} 1\n"

    return INIT.sub(replace, header, count=1)
