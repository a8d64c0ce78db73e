//! The official examples and schema cases, and other projects' samples.

use easel_core::a2ui::{Mode, Stream};

use super::*;

const FOLDERS: [(&str, usize); 7] = [
    ("v0.8/examples/basic", 35),
    ("v0.8/examples/minimal", 5),
    ("v0.9/examples/basic", 44),
    ("v0.9/examples/minimal", 7),
    ("v0.9.1/examples/basic", 43),
    ("v1.0/examples/basic", 43),
    ("v1.0-rc-2026-08/examples/basic", 43),
];

/// One example uses two components that it expects the app to have.
fn engine_for(text: &str) -> Engine {
    let mut engine = Engine::default();
    if text.contains("customComponents") {
        let common = |name: &str| json!({"$ref": format!("common_types.json#/$defs/{name}")});
        let grid = json!({"properties": {"title": {}, "description": {}, "children": common("ChildList")}});
        let slider = json!({"properties": {"label": {}, "min": {}, "max": {}, "value": common("DynamicNumber")}});
        register(
            &mut engine,
            &json!({"components": {"CustomGrid": grid, "CustomSlider": slider}}),
            "app",
            "0.9",
        );
    }
    engine
}

#[test]
fn every_official_example_renders_with_no_warning_whole_streamed_and_restored() {
    for (folder, count) in FOLDERS {
        let files = files(&format!("data/{folder}"));
        assert_eq!(files.len(), count, "{folder}");
        for file in files {
            let (text, name) = (read(&file), file.display());
            let mut engine = engine_for(&text);
            let report =
                engine.push(&text, Mode::Lenient).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(report.shown && report.warnings.is_empty(), "{name}: {report:?}");
            let outline = engine.outline(None).unwrap();
            assert!(
                !outline.contains("Pending #") && !outline.contains("Unknown \""),
                "{name}\n{outline}"
            );
            let view = engine.open_view(Default::default());
            engine.view(view).unwrap().take_patch();
            assert_eq!(engine.take_events(), [], "{name}: an expression failed");

            let (mut streamed, mut stream) = (engine_for(&text), Stream::new(Mode::Lenient));
            text.as_bytes().chunks(7).for_each(|chunk| _ = stream.feed(&mut streamed, chunk));
            stream.finish(&mut streamed);
            let mut restored = engine_for(&text);
            restored.restore(&streamed.save()).unwrap();
            assert_eq!(restored.outline(None).unwrap(), outline, "{name}");

            let is_official_dialect =
                !folder.contains("-rc-") && !text.contains("customComponents");
            assert_eq!(
                engine_for(&text).push(&text, Mode::Strict).is_ok(),
                is_official_dialect,
                "{name}"
            );
        }
    }
}

#[test]
fn strict_mode_gives_every_schema_case_its_stated_verdict() {
    for (folder, count) in [
        ("v0.9/cases/schema", 76),
        ("v0.9.1/cases/schema", 76),
        ("v1.0/cases/schema-migrated", 126),
    ] {
        let mut judged = 0;
        for file in files(&format!("data/{folder}"))
            .iter()
            .filter(|file| file.extension().unwrap() == "json")
        {
            let suite: Value = serde_json::from_str(&read(file)).unwrap();
            let from_renderer = ["client_to_server.json", "renderer_to_agent.json"]
                .contains(&suite["schema"].as_str().unwrap());
            for case in list(&suite["tests"]) {
                let outcome = Engine::default().check(&case["data"].to_string(), Mode::Strict);
                // A renderer's message touches no surface, so one that does is the wrong kind.
                let valid = outcome
                    .as_ref()
                    .is_ok_and(|report| !from_renderer || report.surfaces.is_empty());
                assert_eq!(
                    valid,
                    case["valid"],
                    "{}: {}: {outcome:?}",
                    file.display(),
                    case["description"]
                );
                judged += 1;
            }
        }
        assert_eq!(judged, count, "{folder}");
    }
}

#[test]
fn each_sample_renders() {
    let samples: Vec<_> =
        files("samples").into_iter().filter(|file| file.extension().unwrap() != "md").collect();
    assert_eq!(samples.len(), 10);
    for file in &samples {
        let report = Engine::default().push(&read(file), Mode::Lenient).unwrap();
        let is_data_alone = file.ends_with("07-agenui-data.json");
        assert_eq!(report.shown, !is_data_alone, "{}", file.display());
    }
}

#[test]
fn each_near_miss_is_shown_whole_and_only_a_providers_stream_is_refused() {
    let files = files("near-misses");
    let inputs: Vec<_> = files.iter().filter(|file| file.extension().unwrap() != "md").collect();
    assert_eq!(inputs.len(), 29);
    for file in inputs {
        let (name, mut engine) = (file.file_name().unwrap().to_str().unwrap(), Engine::default());
        let outcome = engine.push(&read(file), Mode::Lenient);
        assert_eq!(outcome.is_err(), name.starts_with("17"), "{name}: {outcome:?}");
        let outline = engine.outline(None).unwrap();
        // The path in 05 has no other reading.
        let has_gap = outline.contains("Pending") || outline.contains(r#"Text """#);
        assert_eq!(has_gap, name.starts_with("05"), "{name}: {outline}");
    }
}
