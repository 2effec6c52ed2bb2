"""The editor's side of resave.py: it saves each file it is given."""

from collections.abc import Iterator

from godot import (
    OK,
    EditorInterface,
    Node,
    PackedScene,
    ProjectSettings,
    ResourceLoader,
    ResourceSaver,
    ResourceUID,
    SceneState,
    Script,
)

BUSES = "audio/buses/default_bus_layout"


def losses(state: SceneState, root: Node) -> Iterator[str]:
    """Name what the file holds and the open scene does not, since saving would drop it."""
    for row in range(state.get_node_count()):
        path = state.get_node_path(row)
        node = root.get_node_or_null(path)
        if node is None:
            yield f"there is no node {path}"
            continue
        for column in range(state.get_node_property_count(row)):
            name = state.get_node_property_name(row, column)
            value = state.get_node_property_value(row, column)
            if (
                name == "script"
                and isinstance(value, Script)
                and not value.get_instance_base_type()
            ):
                yield f"{value.resource_path} does not load"
            elif value is not None and node.get(name) is None:
                yield f"{path} does not keep '{name}'"
    for row in range(state.get_connection_count()):
        path, signal = state.get_connection_source(row), state.get_connection_signal(row)
        source = root.get_node_or_null(path)
        if not (source and source.has_signal(signal)):
            yield f"{path} has no signal '{signal}'"
        if not root.has_node(state.get_connection_target(row)):
            yield f"'{signal}' is connected to a node that is not there"


def save(path: str) -> list[str]:
    """Return the reasons why it was not saved."""
    if path == "res://project.godot":
        # The Audio panel turns this into an id on a timer, and as an id it is an error whenever
        # that timer beats the first scan. Nothing but an edit to the settings would save it so.
        ProjectSettings.set_setting(BUSES, ResourceUID.ensure_path(ProjectSettings.get(BUSES)))
        return [] if ProjectSettings.save() == OK else ["it cannot be written"]
    if not (resource := ResourceLoader.load(path)):
        return ["it does not load"]
    if not isinstance(resource, PackedScene):
        return [] if ResourceSaver.save(resource) == OK else ["it cannot be written"]
    EditorInterface.open_scene_from_path(path)
    root = EditorInterface.get_edited_scene_root()
    if not root or root.scene_file_path != path:
        return ["it does not open"]
    faults = list(losses(resource.get_state(), root))
    if not faults:
        EditorInterface.save_scene_as(path, False)
    EditorInterface.close_scene()
    return faults


async def main(*paths: str) -> list[str]:
    """A file a frame, so that what each scene defers is done before the next one opens."""
    faults = []
    for path in paths:
        await EditorInterface.get_base_control().get_tree().process_frame
        faults += [f"{path} was not saved: {fault}" for fault in save(path)]
    return faults
