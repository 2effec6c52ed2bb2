from godot import export, exposed

from .beacon import Beacon as Base


@exposed(global_name="Tower")
class Lighthouse(Base):
    partner = export(Base)
