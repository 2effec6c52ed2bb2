"""Sets a control's shader parameters, and spares the engine those that have not changed."""

from godot import CanvasItem, ShaderMaterial, Vector2, Vector3, Vector4

_VECTORS = {2: Vector2, 3: Vector3, 4: Vector4}


class Uniforms:
    def __init__(self, item: CanvasItem) -> None:
        material = item.material
        assert isinstance(material, ShaderMaterial)
        self.material = material
        self._values: dict[str, object] = {}

    def set(self, **values: float | tuple[float, ...]) -> None:
        for name, value in values.items():
            if self._values.get(name) != value:
                self._values[name] = value
                given = _VECTORS[len(value)](*value) if isinstance(value, tuple) else value
                self.material.set_shader_parameter(name, given)
