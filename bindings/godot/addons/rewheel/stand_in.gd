@tool
class_name RewheelStandIn
extends MeshInstance3D
## Plain coloured triangles, for whatever has no mesh of its own yet. They are never saved or baked.

static var _material: StandardMaterial3D


## Adds one to [param parent], from the arrays that a [RewheelPresenter] gives.
static func add_to(parent: Node, shape: Dictionary) -> RewheelStandIn:
	if _material == null:
		_material = StandardMaterial3D.new()
		_material.vertex_color_use_as_albedo = true
		_material.vertex_color_is_srgb = true
	var stand_in := RewheelStandIn.new()
	var vertices: PackedVector3Array = shape.vertices
	if not vertices.is_empty():
		var arrays: Array = []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = vertices
		arrays[Mesh.ARRAY_NORMAL] = shape.normals
		arrays[Mesh.ARRAY_COLOR] = shape.colors
		var made := ArrayMesh.new()
		made.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		made.surface_set_material(0, _material)
		stand_in.mesh = made
	stand_in.add_to_group(RewheelTables.IGNORED)
	parent.add_child(stand_in)
	return stand_in


## Whether a node has something of the game's own to show.
static func has_art(node: Node) -> bool:
	for child: Node in node.find_children("*", "GeometryInstance3D", true, false):
		if child is not RewheelStandIn:
			return true
	return false


static func remove_from(parent: Node) -> void:
	for child: Node in parent.get_children():
		if child is RewheelStandIn:
			parent.remove_child(child)
			child.queue_free()
