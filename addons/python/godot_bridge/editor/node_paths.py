"""The paths by which a script's node reaches the others in the edited scene."""

from godot import Node, ProjectSettings

_AUTOLOAD = "autoload/"


def path_to(node: Node, start: Node) -> str:
    """Return `%Name` where that works, since it outlasts a move of the node."""
    unique = f"%{node.name}"
    is_unique = node.unique_name_in_owner and start.get_node_or_null(unique) == node
    return unique if is_unique else str(start.get_path_to(node))


def paths_from(start: Node) -> set[str]:
    root = start.get_tree().edited_scene_root
    nodes = [node for node in (root, *root.find_children("*")) if node != start]
    relative = {str(start.get_path_to(node)) for node in nodes}
    return relative | {path_to(node, start) for node in nodes}


def autoloads() -> dict[str, str]:
    """Return the file of each, by the path that it has in a game."""
    settings = (info["name"] for info in ProjectSettings.get_property_list())
    return {
        f"/root/{name.removeprefix(_AUTOLOAD)}": ProjectSettings.get_setting(name).lstrip("*")
        for name in settings
        if name.startswith(_AUTOLOAD)
    }
