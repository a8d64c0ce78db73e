//! Joins the A2UI page's ES modules into one script, so that a single response holds the whole page.
//!
//! The modules share one scope afterwards. They must therefore use only `import { a, b } from "./x.js";` and
//! `export` in front of a declaration, and no two may declare the same top-level name (a syntax error, if they do).

use std::collections::HashSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const PAGE_DIR: &str = "web/a2ui";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PAGE_DIR}");
    let mut script = String::from("\"use strict\";\n{\n");
    // Nothing imports the components. Each adds itself to the page's widgets, before `main.js` runs.
    let components = fs::read_dir(Path::new(PAGE_DIR).join("components"))?;
    let mut modules = components.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    modules.retain(|path| path.extension().is_some_and(|extension| extension == "js"));
    modules.sort();
    modules.push(Path::new(PAGE_DIR).join("main.js"));
    let mut seen = HashSet::new();
    for module in modules {
        append_module(&module, &mut seen, &mut script)?;
    }
    script.push_str("}\n");
    fs::write(Path::new(&env::var("OUT_DIR")?).join("a2ui.bundle.js"), script)?;
    Ok(())
}

/// Appends the module at `path`, after the modules that it imports.
fn append_module(
    path: &Path,
    seen: &mut HashSet<PathBuf>,
    script: &mut String,
) -> Result<(), Box<dyn Error>> {
    if !seen.insert(path.canonicalize().map_err(|error| format!("{}: {error}", path.display()))?) {
        return Ok(());
    }
    let source = fs::read_to_string(path)?;
    let mut body = String::new();
    for line in source.lines() {
        if line.starts_with("import ") {
            let imported = line
                .split_once(" } from \"")
                .filter(|(names, _)| !names.contains(" as "))
                .and_then(|(_, rest)| rest.strip_suffix("\";"))
                .ok_or_else(|| format!("{}: cannot join `{line}`", path.display()))?;
            append_module(&path.with_file_name(imported), seen, script)?;
        } else {
            body.push_str(line.strip_prefix("export ").unwrap_or(line));
            body.push('\n');
        }
    }
    script.push_str(&body);
    Ok(())
}
