//! Modules depend in one direction: that of the tables in `docs/architecture.md`.

use std::fs;

use walkdir::WalkDir;

use crate::checkout;

/// The modules in the table whose first column has this `heading`, from the lowest up.
fn layers(heading: &str) -> Vec<String> {
    let page = fs::read_to_string(checkout().join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with(&format!("| {heading} |"))).skip(2);
    let cells = rows.map_while(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

/// The names that `source` takes from the crate's root, or from its own parent.
fn names_reached(source: &str) -> Vec<String> {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n").replace("super::", "crate::");
    let names = code.split("crate::").skip(1).flat_map(|path| {
        let most = if path.starts_with('{') { usize::MAX } else { 1 };
        let statement = path.split(';').next().unwrap();
        statement.split(|c: char| !c.is_alphanumeric() && c != '_').take(most)
    });
    names.filter(|name| !name.is_empty()).map(String::from).collect()
}

/// Fails if a module in `folder` is not listed, or uses one that is listed after it.
fn assert_layered(folder: &str, heading: &str) {
    let (layers, sources) = (layers(heading), checkout().join(folder));
    for file in WalkDir::new(&sources) {
        let file = file.unwrap().into_path();
        let Some(path) = file.strip_prefix(&sources).unwrap().to_str().unwrap().strip_suffix(".rs")
        else {
            continue;
        };
        if ["lib", "mod"].contains(&path) || path.split('/').any(|part| part == "tests") {
            continue;
        }
        let module = path.split('/').next().unwrap();
        let place = layers.iter().position(|layer| layer == module);
        let place = place.unwrap_or_else(|| panic!("docs/architecture.md lacks `{module}`"));
        let source = fs::read_to_string(&file).unwrap();
        let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        // Within the server, its own path counts as the root.
        let source = if heading == "Module" {
            source.into()
        } else {
            source.replace("crate::server::", "super::")
        };
        for name in names_reached(&source) {
            assert!(!layers[place + 1..].contains(&name), "{folder}/{path}.rs uses `{name}`");
            // A type that the parent module re-exports could hide a way back up.
            let is_reexport = heading != "Module" && ["Host", "Mount", "Showing"].contains(&&*name);
            assert!(
                !is_reexport || layers[..=place].contains(&name.to_lowercase()),
                "{folder}/{path}.rs uses `{name}`"
            );
        }
    }
}

#[test]
fn no_module_of_the_core_uses_one_that_is_listed_after_it() {
    assert_layered("core/src", "Module");
}

#[test]
fn no_module_of_the_server_uses_one_that_is_listed_after_it() {
    assert_layered("core/src/server", "In `server`");
}

#[test]
fn paths_and_groups_are_read_but_not_comments() {
    let source = "use crate::{a::A,\n b};\n/// [`crate::c`]\nfn f() { super::super::d::e() }";
    assert_eq!(names_reached(source), ["a", "A", "b", "d"]);
}
