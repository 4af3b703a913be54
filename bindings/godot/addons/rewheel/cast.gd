@tool
class_name RewheelCast
extends RefCounted
## Which node shows which body of a [RewheelWorld].

## The nodes that show a car now, by slot.
var cars: Dictionary[int, RewheelCar] = {}

var _world: RewheelWorld
## By a body's id: its node, and the model that the node was fitted to.
var _nodes: Dictionary[Vector2i, Node3D] = {}
var _models: Dictionary[Vector2i, String] = {}
## The nodes that were made for bodies which have none in the scene.
var _made: Array[Node3D] = []
var _level: RewheelStandIn
var _content: String


func _init(world: RewheelWorld) -> void:
	_world = world


## Gives each body a node, and takes those of the bodies that are gone.
func update(own_cars: Dictionary[int, RewheelCar], is_own_content: bool) -> void:
	var bodies: Array[Dictionary] = _world.presenter.get_bodies()
	if _content != _world.presenter.get_content():
		_content = _world.presenter.get_content()
		_drop_all_but({})
		_world.presenter.unbind_all()
		_show_level(is_own_content)
	var present: Dictionary[Vector2i, String] = {}
	for body: Dictionary in bodies:
		present[body.id] = body.get("model", "")
	_drop_all_but(present)
	for body: Dictionary in bodies:
		if _nodes.has(body.id):
			continue
		var node: Node3D = _own_node(body, own_cars) if is_own_content else null
		if node == null:
			node = _make_node(body)
		_nodes[body.id] = node
		_models[body.id] = present[body.id]
		node.visible = true
		node.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
		node.call(&"attach", _world, body)
		if node is RewheelCar:
			cars[body.slot] = node
		_world.body_shown.emit(node, body)


## Makes the next update begin anew.
func forget() -> void:
	_content = "?"


func _drop_all_but(present: Dictionary[Vector2i, String]) -> void:
	for id: Vector2i in _nodes.keys():
		if present.get(id) == _models[id]:
			continue
		var node: Node3D = _nodes[id]
		_nodes.erase(id)
		_models.erase(id)
		_world.presenter.unbind(id)
		var car := node as RewheelCar
		if car != null:
			cars.erase(car.slot)
			car.slot = -1
		if node in _made:
			_made.erase(node)
			node.queue_free()
		else:
			node.visible = false


func _own_node(body: Dictionary, own_cars: Dictionary[int, RewheelCar]) -> Node3D:
	var node: Node3D
	if body.has("slot"):
		node = own_cars.get(body.slot)
	elif body.get("name"):
		node = _world.get_node_or_null(NodePath(str(body.name))) as RewheelProp
	return null if node in _nodes.values() else node


func _make_node(body: Dictionary) -> Node3D:
	var scene: PackedScene = _world.scenes.get(body.get("model", body.get("name", "")))
	var node: Node3D
	if scene != null:
		node = scene.instantiate()
	else:
		node = RewheelCar.new() if body.has("slot") else RewheelProp.new()
	node.add_to_group(RewheelTables.IGNORED)
	_made.append(node)
	_world.add_child(node)
	return node


## A match or a recording may bring another level than the scene's.
func _show_level(is_own_content: bool) -> void:
	if _level != null:
		_level.queue_free()
		_level = null
	if _content.is_empty():
		return
	if not is_own_content or (_world.draws_scenario_file and _world.scenario_file):
		_level = RewheelStandIn.add_to(_world, _world.presenter.get_level_stand_in())
	_world.content_changed.emit(is_own_content)
