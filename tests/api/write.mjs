// Usage: node write.mjs CRATE.json…
//
// Reads rustdoc's JSON for some crates, dependencies first, and prints Rust that uses each of their public items the way
// a user could: a line an item, which compiles only while that item keeps its path, signature, fields and traits.
import { readFileSync } from "node:fs";
import { Printer, variantOf } from "./types.mjs";

/** Traits that stable Rust cannot name; `Drop`, which no user can call; and `Struct`, which comes with Bevy's `Reflect`. */
const SKIPPED = new Set(["Drop", "Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone", "Struct"]);

const lines = new Set();
const publicPaths = new Map();
const emit = (code) => lines.add(`const _: () = { ${code.replace(/ +/g, " ")} };`);

/** Each public item of a module and of those within it, with its path. */
function* walk(crate, module, prefix) {
  for (const id of module.inner.module.items) {
    const entry = crate.index[id];
    const reexport = entry.inner.use;
    const item = reexport ? crate.index[reexport.id] : entry;
    const path = `${prefix}::${reexport?.name ?? entry.name}`;
    if (reexport?.is_glob) yield* walk(crate, item, prefix);
    else if (item?.inner.module) yield* walk(crate, item, path);
    else yield { item, path };
  }
}

const isExhaustive = (item) => !item.attrs.includes("non_exhaustive");

/** Calls a function from another with the same signature. `block` is the `impl` that it is in, if any. */
function call(printer, path, { sig, generics, header }, block) {
  const receiver = sig.inputs[0]?.[0] === "self" && sig.inputs[0][1].borrowed_ref;
  const borrow = receiver && (receiver.lifetime ?? "'this");
  const inputs = sig.inputs.map(([name, type], place) => `a${place}: ${(name === "self" ? printer.with({ elided: borrow }) : printer).type(type)}`);
  const output = sig.output ? `-> ${printer.with({ elided: borrow }).type(sig.output)}` : "";
  const { parameters, clause } = printer.generics([block, generics], borrow === "'this" ? [borrow] : []);
  const named = generics.params.filter(({ kind }) => !kind.lifetime && !kind.type?.is_synthetic).map(({ name }) => name);
  const body = `${path}${named.length ? `::<${named.join(", ")}>` : ""}(${inputs.map((_, place) => `a${place}`).join(", ")})`;
  emit(`${header.is_const ? "const " : ""}fn f${parameters}(${inputs.join(", ")}) ${output} ${clause} { ${body} }`);
}

/** A pattern for a struct or variant, checks of its fields' types, and code that builds it if a user may. */
function fields(printer, path, item, kind) {
  const [form, shape] = variantOf(kind);
  const ids = form === "tuple" ? shape : (shape?.fields ?? []);
  const known = ids.filter((id) => id !== null).map((id) => printer.crate.index[id]);
  const isWhole = isExhaustive(item) && known.length === ids.length && !shape?.has_stripped_fields;
  const pattern = `${path} { ${[...known.map(({ name }) => `${name}: f_${name}`), ...(isWhole ? [] : [".."])].join(", ")} }`;
  const checks = known.map(({ name, inner }) => `let _: *const ${printer.type(inner.struct_field)} = &raw const *f_${name};`);
  const constructor = isWhole && (form === "tuple" || !shape) ? `let _ = ${path}${shape ? `(${ids.map(() => "any()").join(", ")})` : ""};` : "";
  return { pattern, body: `${checks.join(" ")} ${constructor}`, isEmpty: !known.length && !isWhole };
}

/** Takes a struct or an enum apart. */
function data(printer, path, item) {
  const { generics, kind, variants, has_stripped_variants } = item.inner.struct ?? item.inner.enum;
  const { parameters, clause } = printer.generics([generics]);
  const type = generics.params.length ? `${path}<${generics.params.map(({ name }) => name).join(", ")}>` : path;
  const within = (code) => emit(`fn f${parameters}(it: &${type}) ${clause} { ${code} }`);
  if (kind) {
    const { pattern, body, isEmpty } = fields(printer, path, item, kind);
    return within(isEmpty ? "" : `let ${pattern} = it; ${body}`);
  }
  const all = variants.map((id) => printer.crate.index[id]);
  let discriminant = -1;
  for (const variant of all) {
    const { pattern, body } = fields(printer, `${path}::${variant.name}`, variant, variant.inner.variant.kind);
    within(`if let ${pattern} = it { ${body} }`);
    discriminant = Number(variant.inner.variant.discriminant?.value ?? discriminant + 1);
    if (all.every(({ inner }) => inner.variant.kind === "plain")) emit(`assert!(${path}::${variant.name} as i64 == ${discriminant});`);
  }
  if (isExhaustive(item) && !has_stripped_variants) {
    within(`match it { ${all.map(({ name }) => `${path}::${name} { .. }`).join(" | ")} => {} }`);
  }
}

/** Uses a type's methods and constants, and asks for the traits that it implements. `declared` are its own parameters. */
function implementations(outer, ids, declared = []) {
  const traits = new Map();
  for (const block of ids.map((id) => outer.crate.index[id].inner.impl)) {
    if (block.blanket_impl || block.is_negative || SKIPPED.has(block.trait?.path.split("::").pop())) continue;
    const self = outer.with({ elided: "'it" }).type(block.for);
    // rustdoc leaves a type's own bounds off the auto traits that it lists.
    const generics = { ...block.generics, params: [...(block.is_synthetic ? declared : block.generics.params)] };
    if (self.includes("'it")) generics.params.unshift({ name: "'it", kind: { lifetime: { outlives: [] } } });
    const printer = outer.with({ self });
    const items = block.items.map((id) => outer.crate.index[id]).filter(Boolean);
    if (block.trait) {
      // Those of a `SystemParam` are Bevy's business, and one is private.
      const isNamed = ({ inner }) => inner.assoc_type && !block.trait.path.endsWith("SystemParam");
      const types = items.filter(isNamed).map(({ name, inner }) => `${name} = ${printer.type(inner.assoc_type.type)}`);
      const { parameters, clause } = printer.generics([generics]);
      const key = `fn f${parameters}(it: ${self}) -> impl TRAITS ${clause} { it }`;
      traits.set(key, [...(traits.get(key) ?? []), printer.with({ elided: "'static" }).path(block.trait, types)]);
      continue;
    }
    for (const { name, inner } of items) {
      if (inner.function) call(printer, `<${self}>::${name}`, inner.function, generics);
      else emit(`const fn f${printer.generics([generics]).parameters}() -> ${printer.with({ elided: "'static" }).type(inner.assoc_const.type)} { <${self}>::${name} }`);
    }
  }
  for (const [key, names] of traits) emit(key.replace("TRAITS", names.sort().join(" + ")));
}

/** Implements a trait twice: with only what it requires, and with all that it has. */
function trait(printer, path, { items: ids, bounds, generics, is_dyn_compatible, implementations: blocks }) {
  const items = ids.map((id) => printer.crate.index[id]);
  const types = items.filter(({ inner }) => inner.assoc_type);
  const own = generics.params.map(({ name }) => name);
  const names = ["It", ...types.map(({ name }) => `Its${name}`)];
  const declared = [...own, "It", ...types.map(({ name, inner }) => `Its${name}: ${printer.bounds(inner.assoc_type.bounds)}`)];
  const member = ({ name, inner }) => {
    if (inner.assoc_type) return `type ${name} = Its${name};`;
    if (inner.assoc_const) return `const ${name}: ${printer.with({ elided: "'static" }).type(inner.assoc_const.type)} = any();`;
    const { sig } = inner.function;
    const { parameters, clause } = printer.generics([inner.function.generics]);
    const inputs = sig.inputs.map(([input, type]) => `${input === "self" ? input : "_"}: ${printer.type(type)}`);
    return `fn ${name}${parameters}(${inputs.join(", ")}) ${sig.output ? `-> ${printer.type(sig.output)}` : ""} ${clause} { any() }`;
  };
  const required = items.filter(({ inner }) => !inner.function?.has_body && !inner.assoc_const?.value);
  const named = own.length ? `${path}<${own.join(", ")}>` : path;
  for (const members of [required, items]) {
    const user = `User<${names.join(", ")}>`;
    emit(`struct ${user}(${names.join(", ")}); impl<${declared.join(", ")}> ${named} for ${user} where Self: ${printer.bounds(bounds)} { ${members.map(member).join(" ")} }`);
  }
  if (is_dyn_compatible && !types.length && !own.length) emit(`fn f(_: &dyn ${path}) {}`);
  implementations(printer, blocks);
}

for (const file of process.argv.slice(2)) {
  const crate = JSON.parse(readFileSync(file, "utf8"));
  const root = crate.index[crate.root];
  const found = [...walk(crate, root, root.name)];
  const definition = (item) => crate.paths[item.id].path.join("::");
  for (const { item, path } of found) {
    if (item && !publicPaths.has(definition(item))) publicPaths.set(definition(item), path);
  }
  const printer = new Printer({ crate, publicPaths });
  for (const { item, path } of found) {
    const [kind, inner] = item && publicPaths.get(definition(item)) === path ? variantOf(item.inner) : ["reexport"];
    if (kind === "struct" || kind === "enum") {
      data(printer, path, item);
      implementations(printer, inner.impls, inner.generics.params);
    } else if (kind === "function") call(printer, path, inner);
    else if (kind === "trait") trait(printer, path, inner);
    else if (kind === "constant") emit(`const _: ${printer.type(inner.type)} = ${path};`);
    else if (kind === "type_alias" && !inner.generics.params.length) emit(`fn f(it: ${path}) -> ${printer.type(inner.type)} { it }`);
    else emit(`use ${path};`);
  }
}
console.log([...lines].join("\n"));
