"""Warns of the plugins that are switched on and may change a battle. Their text is searched, and never run."""

import json
import re
from pathlib import Path

from pegasus.world import files
from pegasus.world.importers.rpg_maker import shapes
from pegasus.world.importers.rpg_maker.project import Project
from pegasus.world.importers.rpg_maker.writing import Definitions
from pegasus.world.problems import Problems, Source, Spot

_REPLACED = re.compile(
    rb"(?:BattleManager|Game_(?:Action|Battler|BattlerBase|Actor|Enemy|Unit|Troop)\.prototype)\.(\w+)\s*=(?!=)"
)
# A plugin that replaces only methods with such names changes what is seen and heard.
_FOR_SHOW = re.compile(
    rb"(?i)^(?:_|init(?:ialize|Members)|perform|display|show|request|play|clear)"
    rb"|sprite|anim|motion|image|face|name|window|popup|bgm|bgs|icon|screen|character|profile|sound|text"
)
_SOUNDS_LIKE_BATTLE = re.compile(
    r"(?i)battle|combat|skill|state|buff|damage|element|enem|troop|equip|weapon|param|level|encounter|critical|counter"
    r"|difficult|[acsp]tb|\u6226\u95d8|\u30d0\u30c8\u30eb|\u30b9\u30ad\u30eb|\u30b9\u30c6\u30fc\u30c8"
)
_OBFUSCATED = re.compile(rb"_0x[0-9a-f]{4}")


def plugin_list(data: Path) -> Path:
    return (data / ".." if data.name in ("", "..") else data.parent) / "js" / "plugins.js"


def check_plugins(project: Project, out: Definitions) -> None:
    path = plugin_list(project.folder)
    if not path.is_file():
        return
    source = Source(str(path), spot=Spot("Plugin Manager", "Plugin Manager"))
    try:
        text = _content(path) or b""
        plugins = json.loads(text[text.index(b"[", text.index(b"$plugins")) : text.rindex(b"]") + 1])
    except (ValueError, RecursionError):
        plugins = None
    if shapes.flaw_in(plugins, [{"name": str, "status": bool}]):
        out.warn("plugins", source, "this list cannot be read, so it is not known whether a plugin changes battles")
        return
    for at, plugin in enumerate(plugins, 1):
        name = re.sub(r"[^\w.-]+", "_", plugin["name"])[:80]
        if plugin["status"] and _may_change_battles(path, plugin["name"]) and name.lower() not in out.ignored:
            shown = name if project.may_quote else f"plugin-{at}"
            if f"plugin-{at}" not in out.ignored:
                cause = f"{shown} may change battles, and is not run"
                out.warn(shown, source, cause, "write in XML any rule that it adds")


def _may_change_battles(plugin_list: Path, name: str) -> bool:
    """By the methods that it replaces. If its text is missing or scrambled, only its name is left to go by."""
    is_plain_name = re.fullmatch(r"[^./\\\0][^\\\0]{0,200}", name) and ".." not in name
    code = _content(plugin_list.parent / "plugins" / f"{name}.js") if is_plain_name else None
    if code is None or _OBFUSCATED.search(code):
        return bool(_SOUNDS_LIKE_BATTLE.search(name))
    return any(not _FOR_SHOW.search(method) for method in _REPLACED.findall(code))


def _content(path: Path) -> bytes | None:
    return files.read(path, Source(str(path)), Problems())
