@tool
class_name RewheelTables
extends RefCounted
## Writes the nodes under a [RewheelWorld] as the tables of a scenario.

## A node in this group is not baked, and nor is anything under it.
const IGNORED: StringName = &"rewheel_ignore"
## The metadata that names the surface of a node and of all under it, such as "grass".
const SURFACE: StringName = &"rewheel_surface"

var baker := RewheelBaker.new()
var _world: Node3D


func _init(world: Node3D) -> void:
	_world = world


## Text as TOML has it.
static func quoted(text: String) -> String:
	return JSON.stringify(text)


## What scenarios and events call a node: its path from the world.
func name_of(node: Node) -> String:
	return str(_world.get_path_to(node))


## Where a node is, from the world. It need not be in a tree.
func transform_of(node: Node) -> Transform3D:
	var spatial := node as Node3D
	if node == _world or spatial == null:
		return Transform3D.IDENTITY
	return transform_of(node.get_parent()) * spatial.transform


func add(node: Node, list: String, keys: String) -> void:
	baker.add(name_of(node), list, transform_of(node), keys, PackedVector3Array())


## Adds all that is under [param parent].
func add_children(parent: Node, surface: String = "") -> void:
	for node: Node in parent.get_children():
		if node.is_in_group(IGNORED):
			continue
		if node.has_method(&"write_tables"):
			node.call(&"write_tables", self)
		elif node is not CollisionObject3D or node is StaticBody3D:
			var own_surface: String = node.get_meta(SURFACE, surface)
			_add_scenery(node, "surface = " + quoted(own_surface) if own_surface else "")
			if bakes_children_of(node):
				add_children(node, own_surface)


## Whether the nodes under [param node] are baked in their own right.
static func bakes_children_of(node: Node) -> bool:
	var is_fixed: bool = node is not CollisionObject3D or node is StaticBody3D
	return is_fixed and node is not CSGShape3D and not node.has_method(&"write_tables")


## Adds a shape where [param node] is: as a table of its own kind, or in the list that is named.
func add_shape(node: Node, shape: Shape3D, keys: String, list: String = "") -> void:
	var scale: Vector3 = transform_of(node).basis.get_scale().abs()
	var kind: String
	var size: String
	if shape is BoxShape3D:
		var sides: Vector3 = (shape as BoxShape3D).size * scale
		kind = "box"
		size = "size = [%f, %f, %f]" % [sides.x, sides.y, sides.z]
	elif shape is SphereShape3D:
		kind = "sphere"
		size = "radius = %f" % ((shape as SphereShape3D).radius * scale.x)
	elif shape is CapsuleShape3D:
		var capsule := shape as CapsuleShape3D
		var length: float = (capsule.height - 2.0 * capsule.radius) * scale.y
		kind = "capsule"
		size = "radius = %f\nlength = %f" % [capsule.radius * scale.x, length]
	elif shape is WorldBoundaryShape3D:
		var plane: Plane = (shape as WorldBoundaryShape3D).plane
		var lying := Transform3D(Basis(Quaternion(Vector3.UP, plane.normal)), plane.get_center())
		baker.add(name_of(node), "plane", transform_of(node) * lying, keys, PackedVector3Array())
		return
	else:
		var is_concave: bool = shape is ConcavePolygonShape3D or shape is HeightMapShape3D
		kind = "mesh" if is_concave else "hull"
		add_faces(node, _faces_of(shape), keys, list if list else kind)
		return
	add(node, list if list else kind, size + "\n" + keys)


## Adds triangles that are given about [param node].
func add_faces(node: Node, faces: PackedVector3Array, keys: String, list: String) -> void:
	var placed: Transform3D = transform_of(node)
	if faces.is_empty() or is_zero_approx(placed.basis.determinant()):
		return
	# A table has a pose and no scale, so the scale goes into the vertices.
	var pose := Transform3D(Basis(placed.basis.get_rotation_quaternion()), placed.origin)
	baker.add(name_of(node), list, pose, keys, (pose.inverse() * placed) * faces)


func _add_scenery(node: Node, keys: String) -> void:
	if node is CollisionShape3D:
		var collider := node as CollisionShape3D
		if collider.shape != null and not collider.disabled:
			add_shape(node, collider.shape, keys)
	elif node is MeshInstance3D:
		var mesh: Mesh = (node as MeshInstance3D).mesh
		if mesh != null and not _has_collider(node):
			add_faces(node, mesh.get_faces(), keys, "mesh")
	elif node is CSGShape3D and not _has_collider(node):
		# Godot builds a CSG shape at the end of the frame, unless it is told to now.
		node.call(&"_update_shape")
		var mesh: ArrayMesh = (node as CSGShape3D).bake_static_mesh()
		if mesh != null:
			add_faces(node, mesh.get_faces(), keys, "mesh")


## A mesh that belongs to a static body is only its looks.
func _has_collider(node: Node) -> bool:
	var bodies: Array[Node] = node.find_children("*", "StaticBody3D", false, false)
	var above: Node = node.get_parent()
	while above != null and above is not StaticBody3D and above != _world:
		above = above.get_parent()
	return above is StaticBody3D or not bodies.is_empty()


func _faces_of(shape: Shape3D) -> PackedVector3Array:
	if shape is ConcavePolygonShape3D:
		return (shape as ConcavePolygonShape3D).get_faces()
	if shape is HeightMapShape3D:
		return _faces_of_heights(shape as HeightMapShape3D)
	var points: PackedVector3Array
	if shape is ConvexPolygonShape3D:
		points = (shape as ConvexPolygonShape3D).points
	elif shape is CylinderShape3D:
		var cylinder := shape as CylinderShape3D
		for corner: int in 32:
			var out: Vector3 = Vector3.RIGHT.rotated(Vector3.UP, (corner >> 1) * TAU / 16.0)
			points.append(out * cylinder.radius + Vector3.UP * cylinder.height * (corner % 2 - 0.5))
	# A hull takes only the corners, so any triangles serve.
	var faces: PackedVector3Array
	for first: int in points.size() - 2:
		faces.append_array(points.slice(first, first + 3))
	return faces


func _faces_of_heights(map: HeightMapShape3D) -> PackedVector3Array:
	const CELL: Array[Vector2i] = [
		Vector2i(0, 0),
		Vector2i(1, 0),
		Vector2i(0, 1),
		Vector2i(1, 0),
		Vector2i(1, 1),
		Vector2i(0, 1)
	]
	var heights: PackedFloat32Array = map.map_data
	var middle := Vector3(map.map_width - 1, 0.0, map.map_depth - 1) / 2.0
	var faces: PackedVector3Array
	for row: int in map.map_depth - 1:
		for column: int in map.map_width - 1:
			for corner: Vector2i in CELL:
				var at: Vector2i = corner + Vector2i(column, row)
				faces.append(Vector3(at.x, heights[at.y * map.map_width + at.x], at.y) - middle)
	return faces
