extends SceneTree
## Writes all that a game can use of the addon into a file, a fact a line:
## godot --headless -s declarations.gd -- FILE

## The addon's own helpers. Whatever names one of them is not for games either.
const HELPERS: String = "Rewheel(Baker|Cast|Dents|Presenter|StandIn|Tables)"

var _lines: Array[String] = []


func _initialize() -> void:
	for type: String in ClassDB.get_class_list():
		if type.begins_with("Rewheel"):
			_list_native(type)
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		if entry.path.begins_with("res://addons/rewheel/"):
			_list_script(entry.class, load(entry.path))
	var file := FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.WRITE)
	var helpers := RegEx.create_from_string(HELPERS)
	for line: String in _lines:
		if not helpers.search(line):
			file.store_line(line)
	quit()


func _list_native(type: String) -> void:
	_lines.append("%s extends %s" % [type, ClassDB.get_parent_class(type)])
	_list_properties(type, ClassDB.class_get_property_list(type, true))
	_list_calls("func " + type, ClassDB.class_get_method_list(type, true))
	_list_calls("signal " + type, ClassDB.class_get_signal_list(type, true))
	for name: String in ClassDB.class_get_integer_constant_list(type, true):
		_list_constant(type + "." + name, ClassDB.class_get_integer_constant(type, name))


func _list_script(type: String, script: Script) -> void:
	_lines.append("%s extends %s" % [type, script.get_instance_base_type()])
	_list_properties(type, script.get_script_property_list())
	_list_calls("func " + type, script.get_script_method_list())
	_list_calls("signal " + type, script.get_script_signal_list())
	var constants: Dictionary = script.get_script_constant_map()
	for name: String in constants:
		if not name.begins_with("_"):
			_list_constant(type + "." + name, constants[name])


func _list_constant(path: String, value: Variant) -> void:
	if value is Dictionary:
		for key: Variant in value:
			_list_constant("%s.%s" % [path, key], value[key])
	elif value is int:
		_lines.append("const %s = %d" % [path, value])
	else:
		_lines.append("const %s: %s" % [path, type_string(typeof(value))])


func _list_properties(type: String, properties: Array[Dictionary]) -> void:
	const HEADING: int = PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP
	for property: Dictionary in properties:
		if not property.usage & HEADING and not property.name.begins_with("_"):
			_lines.append("var %s.%s: %s" % [type, property.name, _type_of(property)])


## Each number of arguments that a call takes has its line, so an optional one may be added.
func _list_calls(prefix: String, calls: Array[Dictionary]) -> void:
	for it: Dictionary in calls:
		if it.name.begins_with("@") or it.name.begins_with("_"):
			continue
		var types: Array = it.args.map(_type_of)
		for count: int in range(types.size() - it.default_args.size(), types.size() + 1):
			var taken: String = ", ".join(types.slice(0, count))
			_lines.append("%s.%s(%s) -> %s" % [prefix, it.name, taken, _type_of(it.return)])


func _type_of(value: Dictionary) -> String:
	if value.type == TYPE_NIL:
		return "Variant" if value.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	return value.class_name if value.class_name else type_string(value.type)
