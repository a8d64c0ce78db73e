//! The keywords of JSON Schema in an app's catalog.

use super::catalogs::app_surface;
use super::*;

fn common(name: &str) -> Value {
    json!({"$ref": format!("common_types.json#/$defs/{name}")})
}

fn register(component: &Value, function: &Value) -> Result<Engine, Error> {
    let tree = json!({"type": "object", "properties": {"n": {"type": "integer"}, "next": {"$ref": "#/$defs/Tree"}}});
    let twice = json!({"oneOf": [{"items": {"$ref": "#/$defs/Twice"}, "minItems": 1}, {"items": {"$ref": "#/$defs/Twice"}, "maxItems": 0}]});
    let catalog = json!({
        "catalogId": "app", "protocolVersion": "1.0",
        "$defs": {"Even": {"multipleOf": 2}, "Tree": tree, "Twice": twice, "Loop": {"$ref": "#/$defs/Loop"}},
        "components": {"A": component}, "functions": {"f": function},
    });
    let mut engine = Engine::default();
    engine.register_catalog(&catalog.to_string(), "export {};").map(|()| engine)
}

fn with_property(schema: &Value) -> Engine {
    register(&json!({"properties": {"p": schema}}), &json!({})).unwrap()
}

fn component(mut properties: Value) -> String {
    (properties["id"], properties["component"]) = (json!("root"), json!("A"));
    app_surface(json!([properties]), json!({}))
}

/// Asserts that `good` passes, and that `bad` gets a warning with `cause`, or in strict mode an error.
#[track_caller]
fn assert_enforced(engine: &mut Engine, good: &str, bad: &str, cause: &str) {
    assert_eq!(
        engine.check(good, Mode::Strict).map(|report| report.warnings),
        Ok(vec![]),
        "{good}"
    );
    let strict = errors(engine.check(bad, Mode::Strict));
    assert!(matches!(&strict[..], [only] if only.to_string().contains(cause)), "{bad}: {strict:?}");
    assert_eq!(engine.check(bad, Mode::Lenient).unwrap().warnings[0].reason, strict[0].reason);
}

#[test]
fn each_keyword_is_enforced_on_a_property() {
    let cases = json!([
        [{"type": "number", "multipleOf": 0.01}, 19.99, 19.995, "a multiple of 0.01"],
        [{"type": "integer", "multipleOf": 2}, 4, 9_007_199_254_740_993_u64, "a multiple of 2"],
        [{"minimum": 0, "exclusiveMinimum": 5}, 6, 5, "more than 5"],
        [{"maximum": 5, "exclusiveMaximum": true}, 4, 5, "less than 5"],
        [{"maxLength": 2}, "😀😀", "abc", "at most 2"],
        [{"type": "string", "pattern": "^[\\p{L} ]{2,500}$", "maxLength": 3}, "Zoë", "Zoëy", "at most 3"],
        [{"type": "string", "pattern": "^a", "format": "email"}, "a@b.org", "a.org", "`email`"],
        [{"type": "string", "format": "date"}, "2027-01-31", "09:30", "`date`"],
        [{"type": "string", "format": "uuid"}, "123e4567-e89b-12d3-a456-426614174000", "123", "`uuid`"],
        [{"type": "string", "format": "ipv4"}, "10.0.0.1", "10.0.0.256", "`ipv4`"],
        [{"enum": ["a", "bb"], "minLength": 2}, "bb", "a", "at least 2"],
        [{"type": "array", "uniqueItems": true}, [1, "1"], [{"a": 1, "b": 2}, {"b": 2.0, "a": 1}], "/p/1"],
        [{"type": "array", "contains": {"const": 1}, "maxContains": 1}, [0, 1], [1, 1], "`contains`"],
        [{"type": "array", "contains": {"const": 1}}, [1], [0], "`contains`"],
        [{"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "number"}}, ["a", 1], ["a", "b"], "/p/1"],
        [{"type": "array", "items": [{"type": "string"}], "additionalItems": false}, ["a"], ["a", 1], "/p/1"],
        [{"type": "object", "minProperties": 1}, {"a": 1}, {}, "at least 1"],
        [{"type": "object", "propertyNames": {"maxLength": 2}}, {"ab": 1}, {"abc": 1}, "/p/abc"],
        [{"type": "object", "patternProperties": {"^x": {"type": "number"}}, "additionalProperties": false}, {"x1": 1}, {"x1": "a"}, "/p/x1"],
        [{"type": "object", "patternProperties": {"^x": true}, "additionalProperties": false}, {"x1": 1}, {"y": 1}, "/p/y"],
        [{"type": "object", "dependentRequired": {"a": ["b"]}}, {"b": 1}, {"a": 1}, "`b`"],
        [{"type": "object", "dependentSchemas": {"a": {"maxProperties": 1}}}, {"b": 1, "c": 1}, {"a": 1, "b": 1}, "at most 1"],
        [{"required": ["a"]}, 7, {}, "`a`"],
        [{"type": ["object", "null"], "properties": {"a": false}}, null, {"a": 1}, "/p/a"],
        [{"type": "string", "not": {"enum": ["admin"]}}, "ada", "admin", "`not`"],
        [{"allOf": [{"type": "number"}, {"$ref": "#/$defs/Even"}]}, 2, 3, "a multiple of 2"],
        [{"allOf": [{"minimum": 0}, common("DynamicNumber")]}, bind("/n"), -1, "at least 0"],
        [{"$ref": "common_types.json#/$defs/DynamicString", "maxLength": 1}, bind("/n"), "ab", "at most 1"],
        [{"type": "number", "anyOf": [{"maximum": 0}, {"minimum": 9}]}, 9, "a", "the type \"number\""],
        [{"oneOf": [{"multipleOf": 2}, {"multipleOf": 3}]}, 3, 6, "`oneOf`"],
        [{"if": {"minimum": 10}, "then": {"multipleOf": 10}, "else": {"type": "integer"}}, 3, 13, "a multiple of 10"],
        [{"not": {"properties": {"a": true}, "unevaluatedProperties": false}}, {"b": 1}, {"a": 1}, "`not`"],
        [{"$ref": "#/$defs/Loop", "minimum": 1}, 1, 0, "at least 1"],
        [{"$ref": "#/$defs/Tree"}, {"n": 1}, {"next": {"next": {"next": {"next": {"n": 0.5}}}}}, "/next/n"],
    ]);
    for case in cases.as_array().unwrap() {
        let [good, bad] = [1, 2].map(|n| component(json!({"p": case[n]})));
        assert_enforced(&mut with_property(&case[0]), &good, &bad, case[3].as_str().unwrap());
    }
}

#[test]
fn each_keyword_is_enforced_on_a_whole_component() {
    let cases = json!([
        [{"allOf": [{"properties": {"a": {"type": "number", "minimum": 1}}}, {"properties": {"a": {"maximum": 2}}}]}, {"a": 1}, {"a": 0}, "at least 1"],
        [{"allOf": [{"properties": {"a": {"minimum": 1}}}, {"properties": {"a": {"type": "number"}}}]}, {"a": 1}, {"a": 0}, "at least 1"],
        [{"allOf": [{"required": ["a"]}, {"properties": {"a": {"type": "number"}}}]}, {"a": 1}, {}, "needs `a`"],
        [{"properties": {"a": {"required": true}}}, {"a": 1}, {}, "needs `a`"],
        [{"properties": {"a": {}, "b": {}}, "not": {"required": ["a", "b"]}}, {"a": 1}, {"a": 1, "b": 1}, "`not`"],
        [{"properties": {"a": {}, "b": {}, "c": {}}, "anyOf": [{"required": ["a", "b"]}, {"required": ["c"]}]}, {"c": 1}, {"a": 1}, "`b`"],
        [{"oneOf": [{"properties": {"a": {}}, "required": ["a"]}, {"properties": {"b": {}}, "required": ["b"]}]}, {"b": 1}, {"a": 1, "b": 1}, "`oneOf`"],
        [{"properties": {"kind": {}}, "if": {"properties": {"kind": {"const": "pie"}}}, "then": {"properties": {"hole": common("DynamicNumber")}, "required": ["hole"]}}, {"kind": "pie", "hole": bind("/n")}, {"kind": "pie"}, "`hole`"],
    ]);
    for case in cases.as_array().unwrap() {
        let mut engine = register(&case[0], &json!({})).unwrap();
        let [good, bad] = [1, 2].map(|n| component(case[n].clone()));
        assert_enforced(&mut engine, &good, &bad, case[3].as_str().unwrap());
    }
}

#[test]
fn a_function_s_literal_arguments_are_held_to_every_part_of_its_schema() {
    let part = |schema: Value| json!({"properties": {"args": {"properties": {"n": schema}}}});
    let function = json!({"allOf": [part(json!({"enum": [1, 2], "type": "number"})), part(json!({"multipleOf": 2}))]});
    let mut engine = register(&json!({}), &function).unwrap();
    let calling =
        |n: Value| app_surface(json!([text("root", call("f", json!({"n": n})))]), json!({}));
    assert_enforced(&mut engine, &calling(bind("/n")), &calling(json!(1)), "a multiple of 2");
}

#[test]
fn a_single_value_that_breaks_a_rule_does_not_reach_the_component() {
    let even = json!({"type": "number", "multipleOf": 2});
    let mut engine = with_property(&json!({"type": "array", "items": even, "uniqueItems": true}));
    engine.push(&component(json!({"p": [2, 3, "4", "5", 2]})), Mode::Lenient).unwrap();
    assert_eq!(Screen::of(engine).props("Custom")["props"], json!({"p": [2, 4, 2]}));
}

#[test]
fn a_keyword_that_cannot_be_enforced_refuses_the_catalog_by_name() {
    for (schema, cause) in [
        (json!({"type": "array", "unevaluatedItems": false}), "`p`: `unevaluatedItems`"),
        (json!({"not": {"$dynamicRef": "#a"}}), "`$dynamicRef`"),
        (json!({"multipleOf": 0}), "`multipleOf`"),
        (json!({"maxLength": "many"}), "`maxLength`"),
        (json!({"not": {"pattern": "("}}), "`pattern`"),
        (json!({"not": {"type": "text"}}), "`text` is not a JSON Schema type"),
        (json!({"if": {"$ref": "#/$defs/Odd"}}), "`#/$defs/Odd`"),
    ] {
        let error = register(&json!({"properties": {"p": schema}}), &json!({})).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let error = register(&json!({}), &json!({"not": {"required": ["args"]}})).err().unwrap();
    assert!(error.to_string().contains("function `f`: `not`"), "{error}");
    with_property(&json!({"title": "P", "x-unit": "kg", "format": "color", "deprecated": true}));
}

#[test]
fn an_agent_cannot_make_a_catalog_s_rules_costly() {
    let deep = (0..40).fold(json!([]), |inner, _| json!([inner]));
    let mut engine = with_property(&json!({"not": {"not": {"$ref": "#/$defs/Twice"}}}));
    assert!(engine.check(&component(json!({"p": deep})), Mode::Strict).is_ok());

    let mut engine = with_property(&json!({"type": "string", "pattern": r"^(\w+\s?)*\1$"}));
    let [good, bad] = ["aa".into(), "a".repeat(14) + "!"].map(|text| component(json!({"p": text})));
    assert_enforced(&mut engine, &good, &bad, "too much work");
}
