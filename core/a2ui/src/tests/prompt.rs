//! What a model and the official SDK are told about the catalogs.

use serde_json::{Value, json};

use crate::catalog::Catalogs;
use crate::version::Version;
use crate::{Engine, Mode, easel_catalog_json};

#[test]
fn the_prompts_example_is_shown_with_no_warning() {
    let prompt = Engine::default().prompt();
    let example = &prompt[prompt.find("\n<a2ui>").unwrap()..prompt.find("\n- ").unwrap()];
    for mode in [Mode::Strict, Mode::Lenient] {
        let report = Engine::default().check(example, mode).unwrap();
        assert_eq!((report.shown, report.warnings), (true, vec![]));
    }
}

#[test]
fn the_prompt_has_every_name_of_easels_catalog() {
    let (prompt, easel) = (Engine::default().prompt(), Catalogs::easel(Version::V1));
    let listed = prompt.lines().filter_map(|line| line.split_once('('));
    let listed = Vec::from_iter(listed.flat_map(|(names, _)| names.split('|')));
    for name in easel.listed_components().map(|kind| &kind.name).chain(easel.functions.keys()) {
        assert!(listed.contains(&name.as_str()), "{name}");
    }
    assert!(prompt.contains("\nTabs(tabs[{title, child}])"), "{prompt}");
}

#[test]
fn an_apps_names_come_with_their_types_and_descriptions_in_the_place_of_easels() {
    let count = json!({"type": "number", "description": "Unread\n  mail."});
    let catalog = json!({
        "catalogId": "mail", "instructions": "Use it sparingly.",
        "components": {"Badge": {"description": "A dot.", "required": ["count"],
            "properties": {"count": count, "size": {"enum": ["s", "l"]}}}},
        "functions": {"initials": {"properties": {"args": {"properties": {"name": {"type": "string"}}}}}},
    });
    let mut engine = Engine::default();
    engine.register_catalog(&catalog.to_string(), "").unwrap();
    let prompt = engine.prompt();
    let section = "The app's catalog \"mail\":\nBadge(count<number>, size?=s|l) A dot.\n  \
        count: Unread mail.\ninitials(name?<string>)\nUse it sparingly.\n";
    assert!(prompt.ends_with(section), "{prompt}");
    assert_eq!(prompt.matches("\nBadge(").count(), 1);
}

#[test]
fn the_catalog_file_reads_back_with_the_same_arguments() {
    let mut file: Value = serde_json::from_str(&easel_catalog_json()).unwrap();
    assert_eq!(file["catalogId"], "easel");
    file["catalogId"] = "copy".into();
    let mut engine = Engine::default();
    engine.register_catalog(&file.to_string(), "").unwrap();
    let (copy, easel) =
        (engine.env.catalogs.registered().next().unwrap(), Catalogs::easel(Version::V1));
    for kind in easel.listed_components() {
        let [own, read] = [kind, &copy.components[&kind.name]].map(|kind| {
            let fields = kind.parameters().into_iter().filter(|field| &*field.name != "visible");
            Vec::from_iter(
                fields.map(|field| (&field.name, field.required, field.shape.holds_children())),
            )
        });
        assert_eq!(own, read, "{}", kind.name);
    }
    assert!(easel.functions.keys().all(|name| copy.functions.contains_key(name)));
}
