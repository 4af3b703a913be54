class_name RewheelCamera
extends Camera3D
## Follows a car, and is where [RewheelSound] listens.

enum Mode { CHASE, BONNET, BUMPER, WHEEL, ORBIT }

## If this is empty, its parent is the world.
@export var world: RewheelWorld
@export var mode: Mode = Mode.CHASE
## The slot of the car to follow. With -1, it is the first local player's, or else slot 0.
@export var slot: int = -1


func _init() -> void:
	# After the world has moved the cars.
	process_priority = 1
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF


func _ready() -> void:
	if world == null:
		world = get_parent() as RewheelWorld


func _process(delta: float) -> void:
	if world == null or not world.is_showing():
		return
	var followed: int = slot if slot >= 0 else maxi(world.get_player_slot(0), 0)
	global_transform = world.global_transform * world.presenter.follow(followed, mode, delta)
	fov = world.presenter.get_field_of_view()
