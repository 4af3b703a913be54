@tool
class_name RewheelCheckpoint
extends RewheelNode
## A gate of the race, on the ground. They count in the order of the tree, from the start line.
##
## The AI drives from each to the next, so put one in every bend.

@export_range(0.5, 100.0, 0.5, "or_greater", "suffix:m") var width: float = 20.0
@export var ends_sector: bool = false


func write_tables(tables: RewheelTables) -> void:
	var place: Vector3 = tables.transform_of(self).origin
	var keys: String = "position = [%f, %f, %f]\n" % [place.x, place.y, place.z]
	keys += "width = %f\nsector = %s\n%s" % [width, ends_sector, extra_keys]
	tables.baker.add(tables.name_of(self), "course.checkpoint", Transform3D(), keys, [])
