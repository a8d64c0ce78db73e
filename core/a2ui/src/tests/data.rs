use super::*;

fn after(data: Value, writes: &[(&str, Value)]) -> Result<Value, Box<Diagnostic>> {
    let mut engine = engine_with(&surface(json!([text("root", "")]), data));
    for (path, value) in writes {
        let outcome = engine.push(&write(path, value.clone()), Mode::Strict);
        if outcome.is_err() {
            return Err(errors(outcome).remove(0).into());
        }
    }
    Ok(data_of(&engine))
}

#[test]
fn a_write_replaces_its_place_and_makes_missing_parents() {
    for (data, path, value, expected) in [
        (json!({"a": {"b": 1, "c": 2}}), "/a", json!({"d": 3}), json!({"a": {"d": 3}})),
        (json!({"a": 1}), "/", json!({"b": 2}), json!({"b": 2})),
        (json!({}), "/a/b/1/c", json!(7), json!({"a": {"b": [null, {"c": 7}]}})),
        (json!({}), "/a/0/0", json!(7), json!({"a": [[7]]})),
        (json!({"a": null, "b": [null]}), "/b/0/c", json!(1), json!({"a": null, "b": [{"c": 1}]})),
        (json!({"a": [1]}), "/a/3", json!(4), json!({"a": [1, null, null, 4]})),
        (json!({"a": [1]}), "/a/-", json!(2), json!({"a": [1, 2]})),
        (json!({}), "//a///b/", json!(1), json!({"a": {"b": 1}})),
        (json!({}), "/a~1b/c~0d/e~01", json!(1), json!({"a/b": {"c~d": {"e~1": 1}}})),
        (json!({}), "/__proto__/toString", json!(1), json!({"__proto__": {"toString": 1}})),
        (
            json!({}),
            "/id",
            json!(9_007_199_254_740_993_u64),
            json!({"id": 9_007_199_254_740_993_u64}),
        ),
    ] {
        assert_eq!(after(data, &[(path, value)]), Ok(expected));
    }
}

#[test]
fn null_deletes_in_1_0() {
    let data = json!({"a": {"b": 1, "c": 2}, "list": [1, 2, 3]});
    let gone = ["/a/b", "/list/1", "/list/9", "/never/was"].map(|path| (path, Value::Null));
    assert_eq!(after(data.clone(), &gone), Ok(json!({"a": {"c": 2}, "list": [1, null, 3]})));
    assert_eq!(after(data, &[("/", Value::Null)]), Ok(json!({})));
}

#[test]
fn in_v09_null_is_stored_and_no_value_deletes() {
    let mut engine = engine_with(&surface_v09(json!([text("root", "")]), json!({"a": 1, "b": 2})));
    let stream = r#"{"version":"v0.9","updateDataModel":{"surfaceId":"s","path":"/a","value":null}}
        {"version":"v0.9","updateDataModel":{"surfaceId":"s","path":"/b"}}"#;
    engine.push(stream, Mode::Strict).unwrap();
    assert_eq!(data_of(&engine), json!({"a": null}));
}

#[test]
fn a_write_that_has_no_place_is_refused() {
    for (path, cause) in [
        ("/name/first", "`/name` is a string"),
        ("/list/0/x", "`/list/0` is a number"),
        ("/list/x", "`x` is not an index"),
        ("/list/01/x", "`01` is not an index"),
        ("/list/10002", "at most 10000 items"),
        ("/new/6000/6000", "at most 10000 items"),
    ] {
        let error = after(json!({"name": "A", "list": [1]}), &[(path, json!(1))]).unwrap_err();
        assert!(
            error.reason.contains(cause) && error.pointer == "/updateDataModel/path",
            "{error}"
        );
    }
}

#[test]
fn a_write_reaches_readers_at_above_and_below_it_and_no_others() {
    let paths = ["/user", "/user/name", "/user/tags/0", "/username", "/"];
    let mut components = vec![column("root", json!(paths))];
    components.extend(paths.map(|path| text(path, bind(path))));
    let mut screen = Screen::showing(&surface(
        components.into(),
        json!({"user": {"name": "A", "tags": ["x"]}, "username": "u"}),
    ));
    let mut changed = |path: &str, value: Value| {
        screen.push(&write(path, value))["nodes"].as_array().map_or(0, Vec::len)
    };
    assert_eq!(changed("/user/name", json!("B")), 3);
    assert_eq!(changed("/user/name", json!("B")), 0);
    assert_eq!(changed("/username", json!("v")), 2);
    assert_eq!(changed("/user", json!({"name": "B", "tags": ["y"]})), 3);
    assert_eq!(changed("/user", Value::Null), 4);
}

#[test]
fn paths_in_a_template_start_from_its_row_unless_absolute() {
    let paths = ["name", "./name", "home/city", "/name", "tags/0", "tags/01", "missing/deep"];
    let mut components = vec![
        column("root", json!({"componentId": "row", "path": "people"})),
        column("row", json!(paths)),
    ];
    components.extend(paths.map(|path| text(path, bind(path))));
    let data = json!({"name": "Top", "people": [{"name": "Ann", "home": {"city": "Oslo"}, "tags": ["a", "b"]}]});
    assert_eq!(
        Screen::showing(&surface(components.into(), data)).texts(),
        ["Ann", "Ann", "Oslo", "Top", "a", "", ""]
    );
}

#[test]
fn nested_templates_each_have_their_own_row_and_index() {
    let index = |offset: i32| call("@index", json!({"offset": offset}));
    let components = json!([
        column("root", json!({"componentId": "group", "path": "/groups"})),
        column("group", json!(["number", "items"])),
        text("number", index(1)),
        column("items", json!({"componentId": "item", "path": ""})),
        text("item", call("formatString", json!({"value": "${@index()}:${.}"}))),
    ]);
    let screen =
        Screen::showing(&surface(components, json!({"groups": [["a", "b"], null, ["c"]]})));
    assert_eq!(screen.texts(), ["1", "0:a", "1:b", "3", "0:c"]);
}

fn old_text(id: &str, path: &str) -> Value {
    json!({"id": id, "component": {"Text": {"text": {"path": path}}}})
}

fn old_list(rows: &str) -> Value {
    json!({"id": "root", "component": {"List": {"children": {"template": {"componentId": "row", "dataBinding": rows}}}}})
}

#[test]
fn a_v08_template_runs_over_a_map_in_insertion_order() {
    let person = |key: &str, name: &str| json!({"key": key, "valueMap": [{"key": "name", "valueString": name}]});
    let row = json!({"id": "row", "component": {"Row": {"children": {"explicitList": ["name", "title"]}}}});
    let contents = json!([{"key": "title", "valueString": "T"}, {"key": "people", "valueMap": [person("10", "Zoe"), person("2", "Al")]}]);
    let mut screen = Screen::showing(&surface_v08(
        json!([old_list("/people"), row, old_text("name", "/name"), old_text("title", "/title")]),
        contents,
    ));
    screen.push(r#"{"dataModelUpdate":{"surfaceId":"s","path":"people/1","contents":[{"key":"name","valueString":"Bo"}]}}"#);
    assert_eq!(screen.texts(), ["Zoe", "T", "Al", "T", "Bo", "T"]);
}

#[test]
fn v08_lists_are_read_however_they_are_written() {
    for list in [
        json!({"valueList": [{"valueString": "a"}, {"valueInt": 2}]}),
        json!({"valueArray": ["a", 2]}),
        json!({"valueString": "[\"a\", 2]"}),
        json!({"valueMap": [{"key": "0", "valueString": "a"}, {"key": "1", "valueNumber": 2}]}),
    ] {
        let mut entry = list;
        entry["key"] = "items".into();
        let stream = surface_v08(json!([old_list("items"), old_text("row", ".")]), json!([entry]));
        assert_eq!(Screen::showing(&stream).texts(), ["a", "2"], "{stream}");
    }
}

#[test]
fn v08_text_that_looks_like_json_is_still_that_text() {
    let screen = Screen::showing(&surface_v08(
        json!([old_text("root", "/a")]),
        json!([{"key": "a", "valueString": "{\"x\":  1}"}]),
    ));
    assert_eq!(
        (screen.texts(), data_of(&screen.engine)),
        (vec![json!("{\"x\":  1}")], json!({"a": "{\"x\":  1}"}))
    );
}

#[test]
fn v08_paths_and_keys_are_loose() {
    let paths = ["user.tags[1]", "user/name", "/sites/a.org"];
    let mut components =
        vec![json!({"id": "root", "component": {"Row": {"children": {"explicitList": paths}}}})];
    components.extend(paths.map(|path| old_text(path, path)));
    let contents = json!([{"key": "user/tags", "valueArray": ["x", "y"]}, {"key": "sites", "valueMap": [{"key": "a.org", "valueBoolean": true}]}]);
    let mut screen = Screen::showing(&surface_v08(components.into(), contents));
    screen.push(r#"{"dataModelUpdate":{"surfaceId":"s","path":"/user/name","contents":[{"key":".","valueString":"Ann"}]}}"#);
    assert_eq!(screen.texts(), ["y", "Ann", "true"]);
}

#[test]
fn a_v08_first_value_seeds_the_data_once() {
    let seeded = |first: &str| json!([{"id": "root", "component": {"TextField": {"label": {"literalString": "L"}, "text": {"path": "/a", "literalString": first}}}}]);
    let again = |first: &str| {
        json!({"surfaceUpdate": {"surfaceId": "s", "components": seeded(first)}}).to_string()
    };
    let mut screen =
        Screen::showing(&surface_v08(seeded("first"), json!([{"key": "b", "valueNumber": 1}])));
    assert_eq!(data_of(&screen.engine), json!({"b": 1, "a": "first"}));
    screen.enter(screen.key("TextField"), "typed");
    screen.push(&again("first"));
    assert_eq!(screen.props("TextField")["value"], "typed");
    screen.push(&again("second"));
    assert_eq!(screen.props("TextField")["value"], "second");
}

#[test]
fn a_large_map_keeps_its_order_and_its_keys_through_deletes_and_their_undoing() {
    let entries = |numbers: &mut dyn Iterator<Item = usize>| {
        Value::Object(numbers.map(|n| (format!("k{n:03}"), n.into())).collect())
    };
    let mut engine = engine_with(&surface(json!([text("root", "")]), entries(&mut (0..100))));
    let deleted = [0, 98, 50, 1, 96];
    let deletes = deleted.map(|n| write(&format!("/k{n:03}"), json!(null))).join("\n");
    engine.check(&deletes, Mode::Lenient).unwrap();
    assert_eq!(engine.data("s").unwrap(), entries(&mut (0..100)).to_string());
    let kept = || (0..100).filter(|n| !deleted.contains(n));
    let rewrites: String = kept().map(|n| write(&format!("/k{n:03}"), n.into())).collect();
    engine.push(&(deletes + &rewrites), Mode::Lenient).unwrap();
    assert_eq!(engine.data("s").unwrap(), entries(&mut kept()).to_string());
}

#[test]
fn sloppy_v08_entries_keep_their_data_or_say_what_is_lost() {
    let entry = json!({"key": "a", "valueString": "x"});
    for (contents, data, warning) in [
        (json!([{"key": "n", "valueNumber": "1,200"}]), json!({"n": "1,200"}), "a number"),
        (json!([{"key": "o", "valueObject": [entry]}]), json!({"o": {"a": "x"}}), "valueObject"),
        (json!([{"key": "", "valueMap": [entry, entry]}]), json!({"a": "x"}), "share a key"),
    ] {
        let input = surface_v08(json!([{"id": "root", "component": {"Divider": {}}}]), contents);
        assert_eq!(data_of(&engine_with(&input)), data);
        assert!(warnings(&input)[0].reason.contains(warning));
    }
}
