@tool
class_name RewheelProp
extends RewheelNode
## A loose object, or a platform that only commands move. The world moves this node.

## What collides. Without one, it is the convex hull of the meshes under this node.
@export var shape: Shape3D:
	set(value):
		shape = value
		update_configuration_warnings()
## 0 makes it a platform.
@export_range(0.0, 1000.0, 0.1, "or_greater", "suffix:kg") var mass: float = 20.0
@export_range(0.0, 4.0) var friction: float = 0.5
@export_range(0.0, 1.0) var restitution: float = 0.1

## What commands call it, while it is in the world.
var id: Vector2i


func write_tables(tables: RewheelTables) -> void:
	var keys: String = "name = %s\n" % RewheelTables.quoted(tables.name_of(self))
	keys += "mass = %f\n" % mass if mass > 0.0 else "velocity = [0, 0, 0]\n"
	keys += "friction = %f\nrestitution = %f\n%s" % [friction, restitution, extra_keys]
	if shape != null:
		tables.add_shape(self, shape, keys)
		return
	var faces: PackedVector3Array
	var to_own: Transform3D = tables.transform_of(self).affine_inverse()
	for node: MeshInstance3D in find_children("*", "MeshInstance3D", true, false):
		if node.mesh != null and not node.is_in_group(RewheelTables.IGNORED):
			faces.append_array((to_own * tables.transform_of(node)) * node.mesh.get_faces())
	tables.add_faces(self, faces, keys, "hull")


## Called by the world when this node begins to show a body.
func attach(world: RewheelWorld, body: Dictionary) -> void:
	id = body.id
	RewheelStandIn.remove_from(self)
	if not RewheelStandIn.has_art(self):
		RewheelStandIn.add_to(self, world.presenter.get_body_stand_in(id))
	var no_wheels: Array[Node3D] = []
	world.presenter.bind(id, self, no_wheels)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings: PackedStringArray = super()
	if shape == null and not RewheelStandIn.has_art(self):
		warnings.append("Give it a shape, or a MeshInstance3D as a child.")
	if not scale.is_equal_approx(Vector3.ONE):
		warnings.append(
			"Its scale is lost when the world moves it. Scale its shape or its children."
		)
	return warnings
