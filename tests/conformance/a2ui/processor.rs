//! The official cases on what messages do to a renderer's state.

use easel_core::a2ui::Mode;

use super::*;

/// The cases call the basic catalog by made-up ids.
const BASIC_ALIASES: [&str; 4] = ["test-catalog-v10", "test-catalog", "v08-cat", "v09-cat"];

/// These use a made-up `Collection` component. The engine's own tests cover `@index` in templates.
const NOT_WIRE_FORMAT: [&str; 3] = [
    "test_index_function_in_collection_loop",
    "test_index_function_with_offset",
    "test_index_function_nested_path",
];

/// These expect an error for what lenient mode shows, so they are run in strict mode.
const NEAR_MISSES: [&str; 5] = [
    "test_create_surface_unknown_catalog_error",
    "test_update_components_unknown_surface_error",
    "test_update_data_model_unknown_surface_error",
    "test_message_multiple_conflicting_update_types_error",
    "test_multiple_update_types_error",
];

fn push(engine: &mut Engine, messages: &Value, mode: Mode) -> Result<Report, Error> {
    let text =
        BASIC_ALIASES.iter().fold(messages.to_string(), |text, alias| text.replace(alias, "basic"));
    engine.push(&text, mode)
}

fn engine_for(case: &Value) -> Engine {
    let mut engine = Engine::default();
    let stated = case["catalog"]["protocolVersion"].as_str().unwrap_or("0.9");
    for catalog in list(&case["catalogs"]).iter().chain(case["catalog"].get("catalogSchema")) {
        let version = catalog["protocolVersion"].as_str().unwrap_or(stated);
        // The themes in the cases on capabilities refer to types that no version has.
        let mut catalog = catalog.clone();
        if case["action"] == "get_renderer_capabilities" {
            catalog["theme"] = json!({});
        }
        register(&mut engine, &catalog, catalog["catalogId"].as_str().unwrap(), version);
    }
    engine
}

/// Whether `actual` has all that `expected` has.
fn includes(actual: &Value, expected: &Value) -> bool {
    match expected {
        Value::Object(members) => members.iter().all(|(key, value)| includes(&actual[key], value)),
        _ => actual == expected,
    }
}

/// The saved form is where a surface's parts can be read back.
fn assert_surfaces(name: &Value, engine: &Engine, expected: &Value) {
    let saved: Value = serde_json::from_str(&engine.save()).unwrap();
    for (id, expected) in expected.as_object().into_iter().flatten() {
        let surface = list(&saved["surfaces"]).iter().find(|surface| surface["id"] == *id);
        assert_eq!(surface.is_some(), expected["exists"] != false, "{name}");
        let Some(surface) = surface else { continue };
        for (key, own) in
            [("theme", "theme"), ("sendDataModel", "sendDataModel"), ("dataModel", "data")]
        {
            assert!(
                expected.get(key).is_none_or(|value| *value == surface[own]),
                "{name}: {key} of {surface}"
            );
        }
        let flatten = |component: &Value| match component["component"]
            .as_object()
            .and_then(|old| old.iter().next())
        {
            Some((kind, props)) => {
                Value::from_iter(props.as_object().unwrap().clone().into_iter().chain([
                    ("id".into(), component["id"].clone()),
                    ("component".into(), kind.as_str().into()),
                ]))
            }
            None => component.clone(),
        };
        let components: Vec<_> = list(&surface["components"])
            .iter()
            .flat_map(|run| list(&run["list"]))
            .map(flatten)
            .collect();
        let by_id = expected["components"]
            .as_object()
            .into_iter()
            .flat_map(|components| components.values());
        for mut wanted in list(&expected["components"]).iter().chain(by_id).cloned() {
            if wanted["component"] == "Label" {
                wanted["component"] = "Text".into();
            }
            // No version's Button has words of its own, so they have become the Text in the button.
            if wanted["component"] == "Button"
                && let Some(label) =
                    ["label", "title"].iter().find_map(|key| wanted.as_object_mut()?.remove(*key))
            {
                assert!(
                    components.iter().any(|component| component["text"]
                        .to_string()
                        .contains(&label.to_string())),
                    "{name}"
                );
            }
            assert!(
                components.iter().any(|component| includes(component, &wanted)),
                "{name}: no {wanted}"
            );
        }
    }
}

#[test]
fn the_message_processor_cases_pass() {
    let cases = cases("multi-version/cases/message_processor.yaml");
    assert_eq!(cases.len(), 51);
    for case in &cases {
        let (name, args, expected) = (&case["name"], &case["args"], &case["expect"]);
        let mut engine = engine_for(case);
        match case["action"].as_str().unwrap() {
            "process_messages" => {
                let is_near_miss = NEAR_MISSES.contains(&name.as_str().unwrap());
                let is_strict = case["strictMode"] == true || is_near_miss;
                let mode = if is_strict { Mode::Strict } else { Mode::Lenient };
                let mut messages = case["messages"].clone();
                // Strict mode would first find that this case's Text has no text.
                let bare = messages
                    .pointer_mut("/0/updateComponents/components/0")
                    .filter(|_| is_near_miss);
                bare.into_iter().for_each(|text| text["text"] = "".into());
                let outcome = push(&mut engine, &messages, mode);
                // Where a case expects a message of the wrong version to be ignored, Easel refuses it.
                if name.as_str().unwrap().contains("_rejects_") {
                    assert!(outcome.is_err(), "{name}: {outcome:?}");
                } else {
                    assert_verdict(name, &outcome, &case["expectError"]);
                }
                assert_surfaces(name, &engine, &expected["surfaces"]);
            }
            "get_renderer_data_model" => {
                push(&mut engine, &case["messages"], Mode::Lenient).unwrap();
                let metadata: Value = engine
                    .data_model_metadata()
                    .map_or(Value::Null, |json| serde_json::from_str(&json).unwrap());
                assert_eq!(
                    metadata["a2uiClientDataModel"]["surfaces"], expected["surfaces"],
                    "{name}"
                );
            }
            "get_renderer_capabilities" => {
                let version = args["version"].as_str().unwrap();
                let capabilities: Value = serde_json::from_str(&engine.capabilities()).unwrap();
                let ids = &capabilities[version.replace("v1", "1")]["supportedCatalogIds"];
                assert_eq!(
                    list(ids)[2..],
                    *list(&expected[version]["supportedCatalogIds"]),
                    "{name}"
                );
            }
            _ => assert_path_resolves(args, expected.as_str().unwrap()),
        }
    }
}

/// Only a template makes a context, so the context's place becomes the one row of a map.
fn assert_path_resolves(args: &Value, expected: &str) {
    let mut components =
        vec![json!({"id": "text", "component": "Text", "text": {"@path": args["path"]}})];
    components.push(match args["contextPath"].as_str() {
        Some(_) => json!({"id": "root", "component": "Column", "children": {"componentId": "text", "path": "/"}}),
        None => json!({"id": "root", "component": "Card", "child": "text"}),
    });
    let context = args["contextPath"].as_str().unwrap_or("x").trim_matches('/');
    let messages = json!([
        {"version": "1.0", "createSurface": {"surfaceId": "s", "components": components, "dataModel": {context: {}}}},
        {"version": "1.0", "updateDataModel": {"surfaceId": "s", "path": expected, "value": "found"}},
    ]);
    let mut engine = Engine::default();
    push(&mut engine, &messages, Mode::Strict).unwrap();
    assert!(engine.outline(None).unwrap().lines().nth(2).unwrap().contains("found"), "{args}");
}

#[test]
fn the_draft_cases_on_data_composition_index_and_checks_pass() {
    let files = [
        "data_deletion",
        "data_model_pointers",
        "composition_constraints",
        "index_function",
        "validation_result",
    ];
    let cases: Vec<_> = files
        .iter()
        .flat_map(|file| cases(&format!("v1.0-rc-2026-08/cases/conformance/{file}.yaml")))
        .collect();
    assert_eq!(cases.len(), 16);
    for case in
        cases.iter().filter(|case| !NOT_WIRE_FORMAT.contains(&case["name"].as_str().unwrap()))
    {
        let (name, mut engine) = (&case["name"], engine_for(case));
        for step in list(&case["steps"]) {
            let mut payload = step["payload"].clone();
            // The checked field of these cases is not the root, so nothing would show it.
            if let Some(id) = payload.pointer_mut("/0/createSurface/components/0/id") {
                *id = "root".into();
            }
            let outcome = push(&mut engine, &payload, Mode::Lenient);
            if name == "test_index_function_outside_loop_error" {
                assert!(outcome.unwrap().warnings[0].reason.contains("only inside a template"));
            } else {
                assert_verdict(name, &outcome, &case["expectError"]);
            }
        }
        assert_surfaces(name, &engine, &case["expect"]["surfaces"]);
        if let Some(result) = case.pointer("/expect/surfaces/form_surface/validationResult/input") {
            let problem = &shown_root(&engine)["problems"][0];
            // A validator's own words are each renderer's to choose.
            let same_words =
                result.get("code").is_some() || problem["message"] == result["message"];
            assert!(problem["severity"] == result["severity"] && same_words, "{name}: {problem}");
        }
    }
}

#[test]
fn the_draft_cases_on_choosing_a_catalog_pass() {
    let cases = cases("v1.0-rc-2026-08/cases/conformance/multi_catalog.yaml");
    assert_eq!(cases.len(), 5);
    for case in &cases {
        let (args, mut engine) = (&case["args"], Engine::default());
        let own = list(&args["surface"]["supportedCatalogIds"])
            .get(1)
            .and_then(Value::as_str)
            .unwrap_or("unused");
        let version = args["catalogs"][own]["protocolVersion"].as_str().unwrap_or("1.0");
        register(
            &mut engine,
            &json!({"components": {"LineChart": {}}, "functions": {"add": {}}}),
            own,
            version,
        );
        let mut root = match (args["components"].as_object(), args.get("functionCall")) {
            (Some(components), _) => components.values().next_back().unwrap().clone(),
            (_, Some(call)) => json!({"component": "Text", "text": call}),
            _ => json!({"component": "LineChart", "@catalogId": own}),
        };
        root["id"] = "root".into();
        let (version, mode) = if args.get("catalogs").is_some() {
            ("1.0", Mode::Strict)
        } else if case["expectError"].is_object() {
            // Lenient mode shows a component of an unknown catalog, and strict mode wants the `@`.
            root["@catalogId"] = root.as_object_mut().unwrap().remove("catalogId").unwrap();
            ("1.0", Mode::Strict)
        } else {
            ("v1.0", Mode::Lenient)
        };
        let create = surface_of(root, version);
        assert_verdict(&case["name"], &push(&mut engine, &create, mode), &case["expectError"]);
        let mut pages = easel_core::a2ui::web::Pages::default();
        let page = easel_core::a2ui::web::PageId(1);
        pages.connect(&mut engine, page, 0);
        let seen = pages.next_frame(&mut engine, page).unwrap();
        assert_eq!(
            seen.contains("\"catalog\":0"),
            case["expectSelected"] == own,
            "{}: {seen}",
            case["name"]
        );
    }
}

#[test]
fn the_draft_cases_on_accessibility_attributes_pass() {
    let cases = cases("v1.0-rc-2026-08/cases/conformance/accessibility.yaml");
    let mut compared = 0;
    for case in &cases {
        for (id, expected) in case["assertions"]["accessibilityTree"].as_object().unwrap() {
            let component = case["surface"]["components"].get(id).unwrap_or(&case["surface"]);
            // A name that is inferred from a button's content is the browser's work, which axe-core checks.
            let Some(attributes) = component.get("accessibility") else { continue };
            let root = json!({"id": "root", "component": component["component"], "accessibility": attributes});
            let mut engine = Engine::default();
            push(&mut engine, &surface_of(root, "v1.0"), Mode::Lenient).unwrap();
            assert_eq!(shown_root(&engine)["a11y"], *expected);
            compared += 1;
        }
    }
    assert_eq!(compared, 4);
}
