// Prints the types in rustdoc's JSON as Rust that compiles in another crate.

/** The name and the content of one of rustdoc's tagged values. */
export const variantOf = (value) => (typeof value === "string" ? [value] : Object.entries(value)[0]);

/** Crates whose public items are all at their root. Those of any other are in its top modules. */
const FLAT = new Set(["bevy::app", "bevy::asset", "bevy::mesh", "bevy::reflect", "bitflags", "bytemuck", "ggrs", "glam", "mint"]);

export class Printer {
  /** `publicPaths` maps where an item is defined to where a user finds it. `self` and `elided` replace `Self` and `'_`. */
  constructor(context) {
    Object.assign(this, context);
  }

  with(changes) {
    return new Printer({ ...this, ...changes });
  }

  lifetime(name) {
    return !name || name === "'_" ? this.elided || "'_" : name;
  }

  /** A type's or trait's path with its arguments, and then those in `more`. */
  path({ id, args }, more = []) {
    const parts = this.crate.paths[id].path;
    const crate = parts[0].replace("serde_core", "serde").replace(/^bevy_(?!rewheel)/, "bevy::");
    const foreign = [crate, ...(FLAT.has(crate) ? [] : parts.slice(1, -1).slice(0, 1)), parts.at(-1)].join("::");
    const name = this.publicPaths.get(parts.join("::")) ?? foreign;
    if (args?.parenthesized) return name + this.with({ elided: null }).signature(args.parenthesized.inputs, args.parenthesized.output);
    const { args: given = [], constraints = [] } = args?.angle_bracketed ?? {};
    const all = [
      ...given.map((it) => (it.type ? this.type(it.type) : (it.const?.expr ?? this.lifetime(it.lifetime)))),
      ...constraints.map(({ name, binding }) => (binding.equality ? `${name} = ${this.type(binding.equality.type)}` : `${name}: ${this.bounds(binding.constraint)}`)),
      ...more,
    ];
    return all.length ? `${name}<${all.join(", ")}>` : name;
  }

  signature(inputs, output) {
    return `(${inputs.map((type) => this.type(type)).join(", ")})${output ? ` -> ${this.type(output)}` : ""}`;
  }

  traitBound({ trait, generic_params, modifier }) {
    const binder = generic_params.length ? `for<${generic_params.map(({ name }) => name).join(", ")}> ` : "";
    return binder + (modifier === "maybe" ? "?" : "") + this.path(trait);
  }

  bounds(bounds) {
    const bound = ({ trait_bound, outlives, use }) => {
      if (use) return `use<${use.map((it) => it.param ?? this.lifetime(it.lifetime)).join(", ")}>`;
      return trait_bound ? this.traitBound(trait_bound) : this.lifetime(outlives);
    };
    return bounds.map(bound).join(" + ");
  }

  type(type) {
    const [kind, it] = variantOf(type);
    switch (kind) {
      case "resolved_path":
        return this.path(it);
      case "generic":
        return it === "Self" ? (this.self ?? it) : it;
      case "primitive":
        return it === "never" ? "!" : it;
      case "tuple":
        return `(${it.map((part) => this.type(part)).join(", ")}${it.length === 1 ? "," : ""})`;
      case "slice":
        return `[${this.type(it)}]`;
      case "array":
        return `[${this.type(it.type)}; ${it.len}]`;
      case "impl_trait":
        return `impl ${this.bounds(it)}`;
      case "dyn_trait":
        return `dyn ${[...it.traits.map((bound) => this.traitBound(bound)), ...(it.lifetime ? [this.lifetime(it.lifetime)] : [])].join(" + ")}`;
      case "borrowed_ref": {
        const target = this.type(it.type);
        return `&${this.lifetime(it.lifetime)} ${it.is_mutable ? "mut " : ""}${/^(dyn|impl) /.test(target) ? `(${target})` : target}`.replace("&'_ ", "&");
      }
      case "function_pointer":
        return `fn${this.with({ elided: null }).signature(it.sig.inputs.map((input) => input[1]), it.sig.output)}`;
      case "qualified_path":
        return it.trait?.path ? `<${this.type(it.self_type)} as ${this.path(it.trait)}>::${it.name}` : `${this.type(it.self_type)}::${it.name}`;
      default:
        throw new Error(`a type of the kind ${kind} cannot be printed yet`);
    }
  }

  /** The parameters and the `where` clause of several lists of generics together, after some more `lifetimes`. */
  generics(lists, lifetimes = []) {
    const declared = lists.flatMap((list) => list?.params ?? []).filter(({ kind }) => !kind.type?.is_synthetic);
    const bounded = (name, bounds) => (bounds ? `${name}: ${bounds}` : name);
    const all = [
      ...lifetimes,
      ...declared.filter(({ kind }) => kind.lifetime).map(({ name, kind }) => bounded(name, kind.lifetime.outlives.join(" + "))),
      ...declared.filter(({ kind }) => kind.type).map(({ name, kind }) => bounded(name, this.bounds(kind.type.bounds))),
      ...declared.filter(({ kind }) => kind.const).map(({ name, kind }) => `const ${name}: ${this.type(kind.const.type)}`),
    ];
    const predicates = lists.flatMap((list) => list?.where_predicates ?? []).map(({ bound_predicate: it }) => `${this.type(it.type)}: ${this.bounds(it.bounds)}`);
    return { parameters: all.length ? `<${all.join(", ")}>` : "", clause: predicates.length ? `where ${predicates.join(", ")}` : "" };
  }
}
