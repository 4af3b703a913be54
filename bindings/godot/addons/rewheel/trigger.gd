@tool
class_name RewheelTrigger
extends RewheelNode
## A place that tells when a body enters or leaves it.
##
## Its signals are for sounds and the screen. What changes the game belongs in [RewheelRules].

## The event has the [code]body[/code], and the slot of its [code]car[/code] if it is one.
signal entered(event: Dictionary)
signal exited(event: Dictionary)

## A box, a sphere or a capsule.
@export var shape: Shape3D:
	set(value):
		shape = value
		update_configuration_warnings()
@export_flags("Cars:2", "Props:4", "Debris:8") var notices: int = 2
## Whether its signals wait until no rollback can undo the event.
@export var waits_for_confirmation: bool = true


func write_tables(tables: RewheelTables) -> void:
	if shape != null:
		var keys: String = "name = %s\n" % RewheelTables.quoted(tables.name_of(self))
		tables.add_shape(self, shape, keys + "mask = %d\n%s" % [notices, extra_keys], "trigger")


func _get_configuration_warnings() -> PackedStringArray:
	var warnings: PackedStringArray = super()
	if shape == null:
		warnings.append("Give it a shape.")
	return warnings
