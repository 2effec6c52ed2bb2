"""Mends a leak of Godot 4.6's, which would end the editor with a page of errors.

On unfolding an array, the inspector makes buttons for a whole page of items, but gives a parent
only to those that it shows. It does so in any language.
"""

from godot import Button, Node, instance_from_id

_INSPECTORS_STYLE = "EditorInspectorFlatButton"


def free_all() -> None:
    """Call this once the editor is gone: until then, an array that grows may need them."""
    for node in map(instance_from_id, Node.get_orphan_node_ids()):
        if isinstance(node, Button) and node.theme_type_variation == _INSPECTORS_STYLE:
            node.free()
