@tool
class_name RewheelCar
extends RewheelNode
## A vehicle. Its origin is the ground under its centre of mass, and it faces +Z.
##
## The world moves it and its wheels. Without a mesh of its own, it shows a stand-in.

## Each event about this car comes once as predicted, and once more as confirmed or cancelled.
signal event_predicted(event: Dictionary)
signal event_confirmed(event: Dictionary)
signal event_cancelled(event: Dictionary)

## In a match, players take the cars in order, and the rest keep their drivers.
enum Driver { PLAYER, AI, NOBODY }

const BUILT_IN: String = (
	"hatchback,sedan,coupe,offroader,truck,trailer,ev,kart,formula,"
	+ "motorcycle,tank,tractor,semi_trailer"
)

## A built-in vehicle.
@export_custom(PROPERTY_HINT_ENUM_SUGGESTION, BUILT_IN) var model: String = "coupe":
	set(value):
		model = value
		_preview()
## A car file, in place of [member model].
@export_file("*.toml") var model_file: String:
	set(value):
		model_file = value
		_preview()
@export var driver: Driver = Driver.PLAYER
## The share of the car's grip that the AI uses.
@export_range(0.3, 1.0) var pace: float = 1.0
## Axle by axle from the front, left before right. Each turns about its X axis. The world sets their
## transforms, so scale a child.
@export var wheels: Array[Node3D] = []
## A mesh under this node that takes on the car's dents. It is copied when it is first dented.
@export var dented_mesh: MeshInstance3D

## Its slot while it is in the world, and otherwise -1.
var slot: int = -1
## What commands call it.
var id: Vector2i:
	get:
		return get_state().get("id", Vector2i.ZERO)
## Along its forward axis, in m/s.
var speed: float:
	get:
		return _world.state.get_speed(slot) if _world != null else 0.0

var _world: RewheelWorld
var _dented: MeshInstance3D
var _dents: Array[RewheelDents] = []
var _intact: Mesh


func _ready() -> void:
	_preview()


## Its rpm, gear, damage, laps and the like; see [method RewheelState.get_car].
func get_state() -> Dictionary:
	return _world.state.get_car(slot) if _world != null else {}


func write_tables(tables: RewheelTables) -> void:
	var keys: String = _model_key(tables)
	keys += ["driver = 'player'\n", "driver = 'ai'\npace = %f\n" % pace, "script = []\n"][driver]
	tables.add(self, "car", keys + extra_keys)


## Called by the world when this node begins to show a car.
func attach(world: RewheelWorld, body: Dictionary) -> void:
	_world = world
	slot = body.slot
	var shown: Array[Node3D] = wheels
	if _intact != null and is_instance_valid(_dented):
		_dented.mesh = _intact
	_dented = dented_mesh
	RewheelStandIn.remove_from(self)
	if not RewheelStandIn.has_art(self):
		shown = _add_stand_ins(world.presenter, body)
	_index_dents()
	var body_id: Vector2i = body.id
	world.presenter.bind(body_id, self, shown)


## Called by the world once a frame.
func show_dents() -> void:
	var has_changed: bool = false
	for surface: RewheelDents in _dents:
		has_changed = surface.update(_world.runtime, slot) or has_changed
	if not has_changed:
		return
	var back: Transform3D = _dented.global_transform.affine_inverse() * global_transform
	var mesh := ArrayMesh.new()
	for index: int in _dents.size():
		var arrays: Array = _intact.surface_get_arrays(index)
		arrays[Mesh.ARRAY_VERTEX] = back * _dents[index].get_vertices()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		mesh.surface_set_material(index, _intact.surface_get_material(index))
	_dented.mesh = mesh


func _model_key(tables: RewheelTables) -> String:
	var named: String = (
		tables.baker.path_to(ResourceUID.ensure_path(model_file)) if model_file else model
	)
	return "model = %s\n" % RewheelTables.quoted(named)


func _add_stand_ins(presenter: RewheelPresenter, body: Dictionary) -> Array[Node3D]:
	var car: int = body.slot
	var count: int = body.wheels
	_dented = RewheelStandIn.add_to(self, presenter.get_car_stand_in(car, -1))
	var added: Array[Node3D] = []
	for index: int in count:
		added.append(RewheelStandIn.add_to(self, presenter.get_car_stand_in(car, index)))
	return added


func _index_dents() -> void:
	_dents.clear()
	_intact = _dented.mesh if _dented != null else null
	if _intact == null:
		return
	var to_car: Transform3D = global_transform.affine_inverse() * _dented.global_transform
	for index: int in _intact.get_surface_count():
		var vertices: PackedVector3Array = _intact.surface_get_arrays(index)[Mesh.ARRAY_VERTEX]
		_dents.append(RewheelDents.of(to_car * vertices))


## In the editor, shows the stand-in of a world that has only this car.
func _preview() -> void:
	if not Engine.is_editor_hint() or not is_inside_tree():
		return
	update_configuration_warnings()
	RewheelStandIn.remove_from(self)
	var tables := RewheelTables.new(self)
	tables.baker.begin("res://preview.toml", "physics = 2")
	tables.add(self, "car", _model_key(tables))
	var no_rules: Array[Node] = []
	var baked: Dictionary = tables.baker.bake(no_rules)
	if baked.is_empty() or RewheelStandIn.has_art(self):
		return
	var runtime := RewheelRuntime.new()
	var bytes: PackedByteArray = baked.bytes
	runtime.start(bytes, 1, false)
	var presenter := RewheelPresenter.of(runtime)
	presenter.update(0.0)
	var body: Dictionary = presenter.get_bodies()[0]
	var body_id: Vector2i = body.id
	var shown: Array[Node3D] = _add_stand_ins(presenter, body)
	presenter.bind(body_id, _dented, shown)
	presenter.move_nodes(global_transform)
