"""Runs a module's `check_*` functions, or those that the arguments name, and prints verdicts."""

import json
import traceback

from checks.situations import add

from godot import OS, Node, OfflineMultiplayerPeer


async def run_checks(tree, names):
    await tree.process_frame
    wanted = OS.get_cmdline_user_args()
    for name, check in list(names.items()):
        if name.startswith("check_") and (not wanted or any(word in name for word in wanted)):
            home, failure = add(tree.root, Node(), name=name), ""
            try:
                await check(home)
            except Exception:
                failure = traceback.format_exc()
            print("verdict", json.dumps([name, failure]))
            tree.paused = False
            apis = [child.multiplayer for child in home.get_children()]
            home.free()
            for api in apis:
                api.multiplayer_peer = OfflineMultiplayerPeer()
            await tree.process_frame
    tree.quit()
