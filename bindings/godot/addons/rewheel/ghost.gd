class_name RewheelGhost
extends Node3D
## A recorded car that keeps to the time of a live world, and touches nothing in it.

@export var world: RewheelWorld
## As a [member RewheelCar.wheels]. Without a mesh of its own, it shows a stand-in.
@export var wheels: Array[Node3D] = []

var _runtime := RewheelRuntime.new()
var _presenter := RewheelPresenter.of(_runtime)
var _slot: int = -1


func _init() -> void:
	process_priority = 1
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	add_to_group(RewheelTables.IGNORED)


## Shows the car in a slot of a recording, from the world's tick 0.
func play(recording: PackedByteArray, slot: int = 0) -> bool:
	if not _runtime.set_rules(world.get_rules()) or not _runtime.haunt(recording, slot):
		return false
	_slot = slot
	_presenter.reset()
	return true


## Begins again now, say as the player starts a lap.
func restart() -> void:
	_runtime.follow(world.runtime, true)
	_presenter.reset()


func _process(delta: float) -> void:
	if _slot < 0:
		return
	_runtime.follow(world.runtime, false)
	if _presenter.update(delta):
		_attach()
	_presenter.move_nodes(world.global_transform)


func _attach() -> void:
	_presenter.unbind_all()
	RewheelStandIn.remove_from(self)
	for body: Dictionary in _presenter.get_bodies():
		if body.get("slot") != _slot:
			continue
		var shown: Array[Node3D] = wheels.duplicate()
		if not RewheelStandIn.has_art(self):
			_add_stand_in(-1)
			var count: int = body.wheels
			shown.assign(range(count).map(_add_stand_in))
		var body_id: Vector2i = body.id
		_presenter.bind(body_id, self, shown)


func _add_stand_in(wheel: int) -> Node3D:
	var stand_in := RewheelStandIn.add_to(self, _presenter.get_car_stand_in(_slot, wheel))
	var material := StandardMaterial3D.new()
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.albedo_color = Color(0.8, 0.9, 1.0, 0.35)
	stand_in.material_override = material
	return stand_in
