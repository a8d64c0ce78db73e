use super::*;

pub(super) fn app_engine() -> Engine {
    let common = |name: &str| json!({"$ref": format!("common_types.json#/$defs/{name}")});
    let function = |callers: &str, args: Value| json!({"allowedCallers": callers, "returnType": "any", "properties": {"args": args}});
    let amount = json!({"type": "object", "properties": {"amount": {"type": "number"}, "unit": {"type": "string", "default": "kg"}}, "required": ["amount"]});
    let catalog = json!({
        "catalogId": "app", "protocolVersion": "1.0",
        "$defs": {"Point": {"type": "object", "properties": {"y": {"type": "number", "minimum": 0}}, "required": ["y"], "additionalProperties": false}},
        "components": {
            "Chart": {"allOf": [common("Checkable"), {"properties": {
                "component": {"const": "Chart"}, "kind": {"enum": ["bar", "line"], "default": "bar"},
                "points": {"type": "array", "items": {"$ref": "#/$defs/Point"}},
                "picked": common("DynamicNumber"), "legend": common("Child"), "onPick": common("Action"),
            }, "required": ["component", "picked"]}]},
            "Menu": {"allowedChildren": ["Item"], "properties": {"children": common("ChildList")}},
            "Item": {"allowedParents": ["Menu"]},
        },
        "functions": {
            "weigh": function("rendererOrAgent", amount.clone()),
            "private": function("rendererOnly", json!({})),
            "sync": function("agentOnly", json!({})),
            "share": {"requiresUserActivation": true, "allowedCallers": "rendererOrAgent"},
        },
    });
    let mut engine = Engine::default();
    engine.register_catalog(&catalog.to_string(), "export {};").unwrap();
    engine
}

pub(super) fn app_surface(components: Value, data: Value) -> String {
    surface(components, data).replace("\"components\"", "\"catalogId\":\"app\",\"components\"")
}

#[test]
fn an_app_s_component_gets_bindings_children_input_and_actions() {
    let pick = json!({"event": {"name": "pick", "context": {"n": bind("/n")}}});
    let chart = json!({"id": "root", "component": "Chart", "points": [{"y": 1}], "picked": bind("/n"), "legend": "label", "onPick": pick});
    let mut screen = Screen::of(app_engine());
    assert_eq!(
        screen
            .engine
            .push(&app_surface(json!([chart, text("label", "L")]), json!({"n": 0})), Mode::Strict)
            .unwrap()
            .warnings,
        []
    );
    screen.sync();
    let props =
        json!({"points": [{"y": 1}], "picked": 0, "legend": 0, "onPick": true, "kind": "bar"});
    assert_eq!(
        (screen.props("Custom"), screen.texts()),
        (&json!({"name": "Chart", "catalog": 0, "props": props}), vec![json!("L")])
    );
    let key = screen.key("Custom");
    screen.send(json!({"t": "write", "k": key, "prop": "picked", "value": 4}));
    screen.send(json!({"t": "tap", "k": key, "prop": "onPick", "id": "x"}));
    assert_eq!(screen.events()[0]["action"]["context"], json!({"n": 4}));
    assert!(screen.engine.outline(None).unwrap().contains("Chart points=[{\"y\":1}] picked=4"));
}

#[test]
fn an_app_s_component_is_validated_like_a_basic_one() {
    let chart = json!({"id": "root", "component": "Chart", "kind": "lin", "points": [{"y": -1}, {"x": 1, "y": 1}], "legnd": "a"});
    let report = app_engine().push(&app_surface(json!([chart]), json!({})), Mode::Lenient).unwrap();
    let found: Vec<_> = report
        .warnings
        .iter()
        .map(|warning| {
            (
                warning.pointer.strip_prefix("/createSurface/components/0").unwrap(),
                warning.suggestion.as_deref(),
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            ("/kind", Some("line")),
            ("/points/0/y", None),
            ("/points/1/x", None),
            ("/legnd", Some("legend")),
            ("", None)
        ]
    );
}

#[test]
fn a_component_s_own_catalog_comes_before_its_surface_s() {
    let chart = |catalog: &str| {
        surface(
            json!([{"id": "root", "component": "Chart", "picked": 1, "@catalogId": catalog}]),
            json!({}),
        )
    };
    assert!(app_engine().push(&chart("app"), Mode::Strict).unwrap().shown);
    assert_eq!(
        errors(app_engine().push(&chart("other"), Mode::Strict))[0].code,
        "CATALOG_NOT_FOUND"
    );
    assert_eq!(
        errors(app_engine().push(&chart(BASIC_V09), Mode::Strict))[0].code,
        "CATALOG_NOT_FOUND"
    );
}

#[test]
fn composition_rules_hold_wherever_the_child_arrives() {
    let (item, menu) = (
        json!({"id": "a", "component": "Item"}),
        json!({"id": "root", "component": "Menu", "children": ["a"]}),
    );
    assert!(app_engine().push(&app_surface(json!([menu, item]), json!({})), Mode::Strict).is_ok());
    for (first, later, code) in [
        (column("root", json!(["a"])), item, "UNALLOWED_PARENT"),
        (menu, text("a", ""), "UNALLOWED_CHILD"),
    ] {
        let mut engine = app_engine();
        engine.push(&app_surface(json!([first]), json!({})), Mode::Lenient).unwrap();
        assert_eq!(errors(engine.push(&update(json!([later])), Mode::Lenient))[0].code, code);
    }
}

#[test]
fn capabilities_list_each_version_s_catalogs() {
    let capabilities: Value = serde_json::from_str(&app_engine().capabilities()).unwrap();
    assert_eq!(capabilities["v0.9"]["supportedCatalogIds"], json!([BASIC_V09, "easel"]));
    assert_eq!(capabilities["1.0"]["supportedCatalogIds"][2], "app");
}

#[test]
fn a_bad_catalog_is_refused_with_its_cause() {
    let with = |component: Value| json!({"catalogId": "x", "components": {"A": {"properties": {"p": component}}}});
    for (catalog, cause) in [
        (json!({}), "`catalogId`"),
        (json!({"catalogId": "app"}), "already registered"),
        (json!({"catalogId": "x", "components": {"Surface": {}}}), "reserved"),
        (
            with(json!({"$ref": "https://a.org/s.json"})),
            "component `A`: `p`: `https://a.org/s.json`",
        ),
        (with(json!({"type": "text"})), "`text` is not a JSON Schema type"),
    ] {
        let error =
            app_engine().register_catalog(&catalog.to_string(), "").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_name_of_easels_catalog_works_anywhere_but_warns_outside_it() {
    let modal = |open: Value| json!([{"id": "root", "component": "Modal", "trigger": "a", "content": "a", "open": open}, text("a", "A")]);
    let in_basic = surface(modal(true.into()), json!({}));
    assert!(matches!(&warnings(&in_basic)[..], [only] if only.reason.contains("\"easel\"")));
    assert_eq!(Screen::showing(&in_basic).props("Modal")["open"], true);
    assert!(Engine::default().push(&in_basic, Mode::Strict).is_err());
    let in_easel = in_basic.replacen(r#""surfaceId""#, r#""catalogId":"easel","surfaceId""#, 1);
    assert_eq!(Engine::default().push(&in_easel, Mode::Strict).unwrap().warnings, []);

    // Before the catalog had the name, any value could be saved under it.
    let saved = engine_with(&in_basic).save().replace(r#""open":true"#, r#""open":[[]]"#);
    let mut engine = Engine::default();
    engine.restore(&saved).unwrap();
    assert_eq!(engine.save(), saved);
}
