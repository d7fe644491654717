"""Messages that were written for the terminal, with the panel's controls in place of commands."""

import re
from collections.abc import Mapping

# What does each command's work, and on which page.
CONTROLS = {
    "amend": ("Amend", "Results"),
    "analyze": ("Analyse study", "Results"),
    "booths make": ("Make or renew", "Booths"),
    "booths move": ("Move", "Booths"),
    "booths plan": ("Use several booths…", "Run"),
    "check-rig": ("Save and check", "Rig"),
    "collect": ("Collect…", "Results"),
    "export": ("Export to Excel", "Results"),
    "freeze": ("Freeze the study", "Freeze"),
    "maps generate": ("Generate", "Protocol"),
    "maps import": ("Import", "Protocol"),
    "maps rescore": ("Rescore sessions", "Map editor"),
    "power": ("Estimate power", "Pilot"),
    "protocol": ("Save protocol", "Protocol"),
    "resume": ("Resume", "Results"),
    "self-test": ("Save and self-test", "Rig"),
    "simulate": ("Simulate and analyse", "Pilot"),
    "withdraw": ("Withdraw…", "Results"),
}
_OPTIONS = {
    "--accept-deviations": "Run it all the same",
    "--again": "Replace the hash",
    "--condition": "Condition",
    "--format bids": "Export as BIDS",
    "--pilot": "Pilot",
    "--repeat": "Who",
}
_QUOTED = re.compile(r"(?P<verb>\b[Rr]un )?`(?P<code>[^`\n]+)`")
# A setting's key after its name in words, as in "the field size (display.field_deg)".
_KEY_IN_BRACKETS = re.compile(r" \((?:[a-z]+\.)?[a-z_]+_(?:deg|px)\)")
# What follows an option: a quoted or a literal value, or else a placeholder such as FILE.
_VALUE = r'(?P<value> "[^"]+"| \w+=\w*| \w+:\w+|=[-\w.,]*\w)?(?: [A-Z]+\b)?'
# The terminal's words for giving an option a value, and the panel's.
_SETTING = {"Add": "Set", "add": "set", "use": "set", "with": "by setting"}
_CLEARING = {"Leave out": "Clear", "leave out": "clear"}


def for_the_panel(message: str, options: Mapping[str, str] | None = None) -> str:
    """`options` gives the labels of a form's own fields and of their choices.

    Examples are {"--map-size": "Map size"} and {"--rows finds": "Each row is: A find"}.
    """
    labels = _OPTIONS | dict(options or {})
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))

    def field(match: re.Match[str]) -> str:
        verb, option = match["verb"], match["option"]
        typed = (match["value"] or "")[1:].strip('"')
        general = f"{option} {typed.partition('=')[0]}=HEADING"
        name, _, value = labels.get(general, labels[option]).partition(": ")
        value = value or typed
        if value and verb in _SETTING:
            return f"{_SETTING[verb]} “{name}” to “{value}”"
        control = f"“{name}: {value}”" if value else f"“{name}”"
        return f"{_CLEARING.get(verb, verb)} {control}" if verb else control

    verbs = "|".join(_SETTING | _CLEARING)
    pattern = rf"(?<![^\s(])(?:(?P<verb>{verbs}) )?(?P<option>{longest_first})(?![\w-]){_VALUE}"
    return re.sub(pattern, field, _QUOTED.sub(_control, _KEY_IN_BRACKETS.sub("", message)))


def _control(match: re.Match[str]) -> str:
    verb, code = match["verb"] or "", match["code"]
    for command, (control, page) in CONTROLS.items():
        if f"{code} ".startswith(f"forage-lab {command} "):
            return f"{verb.replace('Run', 'Use').replace('run', 'use')}“{control}” under {page}"
    return f"{verb}“{code}”"
