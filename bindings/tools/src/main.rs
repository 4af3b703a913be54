//! `headers` writes the C header and C#'s declarations; `wasm FILE FOLDER` writes the JavaScript around a module.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let bindings = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    match Vec::from_iter(std::env::args().skip(1)).as_slice() {
        [job] if job == "headers" => {
            let config = cbindgen::Config::from_file(bindings.join("c/cbindgen.toml"))?;
            let header = cbindgen::Builder::new().with_config(config).with_src(bindings.join("c/src/lib.rs"));
            header.generate()?.write_to_file(bindings.join("c/include/rewheel.h"));

            let mut sources =
                bindings.join("c/src").read_dir()?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
            sources.sort();
            let builder =
                sources.iter().fold(csbindgen::Builder::default(), |builder, file| builder.input_extern_file(file));
            builder
                .csharp_dll_name("rewheel_c")
                .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
                .csharp_namespace("Rewheel")
                .csharp_class_name("Native")
                .csharp_class_accessibility("public")
                .csharp_use_function_pointer(false)
                .csharp_generate_const_filter(|name| name.starts_with("RW_"))
                .generate_csharp_file(bindings.join("csharp/Rewheel/Native.g.cs"))
        }
        [job, module, folder] if job == "wasm" => {
            let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
            bindgen.input_path(module).out_name("rewheel").web(true)?.typescript(true).remove_name_section(true);
            Ok(bindgen.omit_default_module_path(false).generate(folder)?)
        }
        _ => Err("usage: headers | wasm FILE FOLDER".into()),
    }
}
