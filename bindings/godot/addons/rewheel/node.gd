@tool
class_name RewheelNode
extends Node3D
## What the nodes under a [RewheelWorld] have in common.

## More keys for its table in the scenario, as TOML.
@export_multiline var extra_keys: String


## The world that it is under, or null.
func get_world() -> RewheelWorld:
	var parent: Node = get_parent()
	while parent != null and parent is not RewheelWorld:
		parent = parent.get_parent()
	return parent as RewheelWorld


func _get_configuration_warnings() -> PackedStringArray:
	var world: RewheelWorld = get_world()
	if world == null:
		var is_own_scene: bool = is_inside_tree() and get_tree().edited_scene_root == self
		return [] if is_own_scene else ["This node must be under a RewheelWorld."]
	return world.get_problems_of(self)
